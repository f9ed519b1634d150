//! What extractors and transforms share: settings, their checking, and saving.

use std::marker::PhantomData;

use ocellus_artifact::Migration;
use ocellus_core::{Component, Params, Result};
use schemars::{JsonSchema, Schema, schema_for};
use serde::Deserialize;
use serde::de::DeserializeOwned;

/// A step of a feature set, ready for use. It is plain data.
pub trait Step: Sized + Send + Sync + 'static {
    const NAME: &'static str;
    const MAIN_SETTING: Option<&'static str> = None;
    /// From each earlier version of its part to the next.
    const MIGRATIONS: &[Migration] = &[];
    type Settings: DeserializeOwned + JsonSchema;

    fn check(_settings: &Self::Settings) -> Result<()> {
        Ok(())
    }

    fn settings(params: &Params) -> Result<Self::Settings> {
        let settings = params.parse()?;
        Self::check(&settings)?;
        Ok(settings)
    }
}

/// This step has no settings.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct NoSettings {}

/// The registry's entry for a step.
pub struct Kind<S>(PhantomData<S>);

impl<S> Kind<S> {
    pub fn new() -> Self {
        Self(PhantomData)
    }
}

impl<S: Step> Component for Kind<S> {
    fn name(&self) -> &'static str {
        S::NAME
    }

    fn schema(&self) -> Schema {
        schema_for!(S::Settings)
    }

    fn check(&self, settings: &Params) -> Result<()> {
        S::settings(settings).map(drop)
    }

    fn main_setting(&self) -> Option<&'static str> {
        S::MAIN_SETTING
    }
}

//! A part of each row.

use ndarray::{Array2, ArrayView2, s};
use ocellus_artifact::stored;
use ocellus_core::{Error, Result, Value};
use schemars::JsonSchema;
use serde::Deserialize;

use super::Reshape;
use crate::step::Step;

pub struct First {
    count: usize,
}
stored! { First { count: usize } }

/// Keeps the first features. Sets that differ only in this share their extractor's work.
#[derive(Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    /// How many; all if there are fewer.
    count: usize,
}

impl Default for Settings {
    fn default() -> Self {
        Self { count: 100 }
    }
}

impl Step for First {
    const NAME: &'static str = "first";
    const MAIN_SETTING: Option<&'static str> = Some("count");
    type Settings = Settings;

    fn check(settings: &Settings) -> Result<()> {
        Error::require(settings.count >= 1, "count", "at least 1")
    }
}

impl Reshape for First {
    const KEEPS_COLUMNS: bool = false;

    fn fit(Settings { count }: Settings, _: ArrayView2<f32>, _: u64) -> Result<Self> {
        Ok(Self { count })
    }

    fn apply(&self, rows: Array2<f32>) -> Array2<f32> {
        rows.slice(s![.., ..self.count.min(rows.ncols())]).as_standard_layout().into_owned()
    }

    fn export<'g>(&self, rows: Value<'g>) -> Value<'g> {
        rows.slice(1, 0..self.count as i64)
    }
}

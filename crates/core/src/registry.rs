//! The names that a pipeline file and a model file may use.

use std::sync::Arc;

use schemars::Schema;

use crate::{Digest, Error, ExtractorKind, Family, Params, Result, TransformKind, nearest};

/// What families, extractors and transforms have in common: a name and settings.
pub trait Component: Send + Sync {
    /// The name in pipeline files and in the parts of model files.
    fn name(&self) -> &'static str;

    /// Raised whenever the same settings would give another result, so that the store forgets the old.
    fn version(&self) -> u32 {
        1
    }

    /// The JSON Schema of the settings.
    fn schema(&self) -> Schema;

    /// Refuses unknown or senseless settings, before any work starts.
    fn check(&self, settings: &Params) -> Result<()>;

    /// The setting that a bare value stands for, as the range does in `{ min_max = [-1, 1] }`.
    fn main_setting(&self) -> Option<&'static str> {
        None
    }

    /// The hash of whatever shapes the result besides the settings, such as weights or a script.
    fn inputs(&self, _settings: &Params) -> Result<Option<Digest>> {
        Ok(None)
    }
}

/// The families, extractors and transforms that a program offers. A later one hides an earlier namesake.
#[derive(Clone, Default)]
pub struct Registry {
    pub families: Vec<Arc<dyn Family>>,
    pub extractors: Vec<Arc<dyn ExtractorKind>>,
    pub transforms: Vec<Arc<dyn TransformKind>>,
}

impl Registry {
    #[must_use]
    pub fn with_family(mut self, family: impl Family + 'static) -> Self {
        self.families.push(Arc::new(family));
        self
    }

    #[must_use]
    pub fn with_extractor(mut self, kind: impl ExtractorKind + 'static) -> Self {
        self.extractors.push(Arc::new(kind));
        self
    }

    #[must_use]
    pub fn with_transform(mut self, kind: impl TransformKind + 'static) -> Self {
        self.transforms.push(Arc::new(kind));
        self
    }

    pub fn family(&self, name: &str) -> Result<&dyn Family> {
        find(&self.families, "family", name)
    }

    pub fn extractor(&self, name: &str) -> Result<&dyn ExtractorKind> {
        find(&self.extractors, "extractor", name)
    }

    pub fn transform(&self, name: &str) -> Result<&dyn TransformKind> {
        find(&self.transforms, "transform", name)
    }
}

fn find<'a, T: Component + ?Sized>(known: &'a [Arc<T>], what: &str, name: &str) -> Result<&'a T> {
    known.iter().rev().find(|component| component.name() == name).map(Arc::as_ref).ok_or_else(|| {
        let names: Vec<_> = known.iter().map(|component| component.name()).collect();
        let cause = format!("unknown {what} `{name}`, expected one of {}", names.join(", "));
        Error { remedy: nearest(name, names), ..Error::new(cause) }
    })
}

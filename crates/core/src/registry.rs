//! The names that a pipeline file and a model file may use.

use std::sync::Arc;

use crate::{Component, ExtractorKind, Family, Result, SettingError, TransformKind};

/// The families, extractors and transforms that a program offers. A later one replaces an earlier namesake.
#[derive(Clone, Default)]
pub struct Registry {
    pub families: Vec<Arc<dyn Family>>,
    pub extractors: Vec<Arc<dyn ExtractorKind>>,
    pub transforms: Vec<Arc<dyn TransformKind>>,
}

impl Registry {
    #[must_use]
    pub fn with_family(mut self, family: impl Family + 'static) -> Self {
        self.families.retain(|known| known.name() != family.name());
        self.families.push(Arc::new(family));
        self
    }

    #[must_use]
    pub fn with_extractor(mut self, kind: impl ExtractorKind + 'static) -> Self {
        self.extractors.retain(|known| known.name() != kind.name());
        self.extractors.push(Arc::new(kind));
        self
    }

    #[must_use]
    pub fn with_transform(mut self, kind: impl TransformKind + 'static) -> Self {
        self.transforms.retain(|known| known.name() != kind.name());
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

fn find<'a, T: Component + ?Sized>(known: &'a [Arc<T>], what: &'static str, name: &str) -> Result<&'a T> {
    known.iter().find(|component| component.name() == name).map(Arc::as_ref).ok_or_else(|| {
        let known = known.iter().map(|it| it.name().into()).collect();
        SettingError::Unknown { what, name: name.into(), known }.into()
    })
}

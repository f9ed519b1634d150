//! Pictures that need no labels, such as crops and backgrounds.

use std::path::Path;

use ocellus_artifact::Cache;
use ocellus_core::{DataError, Result, Skipped};

use crate::{Facts, Source, Survey, warn_of};

/// The pictures of a folder or zip, each of which has been decoded once.
pub struct Unlabelled {
    pub source: Source,
    pub pictures: Vec<(String, Facts)>,
    /// Those that cannot be read.
    pub skipped: Vec<Skipped>,
    /// If some have more than eight bits.
    pub range: Option<[f64; 2]>,
}

impl Unlabelled {
    pub fn open(path: &Path, cache: &dyn Cache) -> Result<Self> {
        let source = Source::open(path)?.without_masks();
        let paths = source.pictures().to_vec();
        let survey = Survey::new(&source, paths.clone());
        let range = survey.range(paths.len(), cache)?;
        let (pictures, unreadable) = survey.examine(paths, None, range, cache)?;
        (!pictures.is_empty()).ok_or_else(|| DataError::NoReadablePictures.at(path.display()))?;
        let skipped: Vec<_> = unreadable.skipped().collect();
        warn_of(&skipped);
        Ok(Self { source, pictures, skipped, range })
    }
}

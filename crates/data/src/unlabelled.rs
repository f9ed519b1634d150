//! Pictures that need no labels, such as crops and backgrounds.

use std::path::Path;

use itertools::Itertools;
use ocellus_artifact::Store;
use ocellus_core::{Digest, Error, Result, Shape, Skipped};

use crate::Source;
use crate::survey::{Survey, warn_of};

/// The pictures of a folder or zip, each of which has been decoded once.
pub struct Unlabelled {
    pub source: Source,
    pub pictures: Vec<(String, Digest, Shape)>,
    /// Those that cannot be read.
    pub skipped: Vec<Skipped>,
}

impl Unlabelled {
    pub fn open(path: &Path) -> Result<Self> {
        let source = Source::open(path)?;
        let paths = source.pictures().iter().map(String::as_str).collect_vec();
        let facts = Survey::new(&source, &paths).examine(None, &Store::forgetful())?;
        let (pictures, skipped): (Vec<_>, Vec<_>) = (source.pictures().iter().cloned().zip(facts))
            .map(|(path, facts)| match facts {
                Ok(facts) => Ok((path, facts.digest, facts.fingerprint.shape)),
                Err(error) => Err(Skipped { path, cause: error.cause }),
            })
            .partition_result();
        if pictures.is_empty() {
            return Err(Error::new("there are no readable pictures in it")
                .remedy("check the path")
                .at(path.display()));
        }
        warn_of(&skipped);
        Ok(Self { source, pictures, skipped })
    }
}

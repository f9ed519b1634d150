//! What a path to boxes covers.

use std::path::Path;

use ocellus_core::Result;
use ocellus_dataset::{Source, names};

use crate::formats::source_of_settings;

pub struct Scope {
    pub source: Source,
    /// Those that could hold boxes.
    pub files: Vec<String>,
    /// The file that the user named, if it stands for the whole source.
    pub settings: Option<String>,
}

impl Scope {
    pub fn open(path: &Path) -> Result<Self> {
        let (source, settings) = match source_of_settings(path)? {
            Some((source, file)) => (source, Some(file)),
            None if is_one_file(path) => {
                let source = Source::beside(path);
                return Ok(Self { files: vec![source.name().into()], source, settings: None });
            }
            None => (Source::open(path)?, None),
        };
        Ok(Self { files: source.other_files.clone(), source, settings })
    }

    #[must_use]
    pub fn without_masks(self) -> Self {
        Self { source: self.source.without_masks(), ..self }
    }
}

pub fn is_one_file(path: &Path) -> bool {
    path.is_file() && !names::is_archive(&path.to_string_lossy())
}

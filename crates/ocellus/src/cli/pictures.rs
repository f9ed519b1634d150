//! The pictures that a command line names. One that fails is reported, and does not stop the others.

use std::cell::Cell;
use std::path::PathBuf;

use ocellus::Result;
use ocellus::core::DataError;
use ocellus::data::Source;

use super::print;

pub struct Pictures {
    sources: Vec<Source>,
    failures: Cell<usize>,
}

impl Pictures {
    pub fn open(paths: &[PathBuf]) -> Self {
        let mut pictures = Self { sources: Vec::new(), failures: Cell::new(0) };
        for path in paths {
            let source = Source::open(path).and_then(|source| match source.pictures() {
                [] => Err(DataError::NoReadablePictures.at(path.display())),
                _ => Ok(source),
            });
            let source = pictures.report(source);
            pictures.sources.extend(source);
        }
        pictures
    }

    /// Each picture's source, and its path there.
    pub fn all(&self) -> Vec<(&Source, &str)> {
        let sources = self.sources.iter();
        sources.flat_map(|source| source.pictures().iter().map(move |path| (source, &**path))).collect()
    }

    /// Prints a failure, and remembers that there was one.
    pub fn report<T>(&self, outcome: Result<T>) -> Option<T> {
        self.failures.set(self.failures.get() + usize::from(outcome.is_err()));
        outcome.inspect_err(print::error).ok()
    }

    pub fn verdict(&self) -> Result<()> {
        match self.failures.get() {
            0 => Ok(()),
            count => Err(DataError::SomeFailed { count }.into()),
        }
    }
}

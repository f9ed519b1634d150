//! A model of any task, and reading one from its file.

use std::path::Path;

use ocellus_artifact::{ModelFile, read, write};
use ocellus_classifier::{Classifier, Prediction};
use ocellus_core::{Detection, Error, FileError, Registry, Result};
use ocellus_detect::{Detector, Sought};
use ocellus_picture::Input;

use crate::registry::registry;

/// Reads a classifier from its model file.
pub fn load(path: impl AsRef<Path>) -> Result<Classifier> {
    load_with(path, registry())
}

/// Reads a classifier that may use families or extractors of your own.
pub fn load_with(path: impl AsRef<Path>, registry: Registry) -> Result<Classifier> {
    read_as(path.as_ref(), registry, |file, registry| Classifier::load(&file.root, registry))
}

/// Reads a detector from its model file. A classifier of two classes serves as one too.
pub fn load_detector(path: impl AsRef<Path>) -> Result<Detector> {
    read_as(path.as_ref(), registry(), |file, registry| Detector::load(&file.root, registry))
}

fn read_as<T>(path: &Path, registry: Registry, load: fn(ModelFile, &Registry) -> Result<T>) -> Result<T> {
    load(read(path)?, &ocellus_external::register(registry, None)).map_err(|error| error.at(path.display()))
}

/// A model of any task, ready for use, with all that its file holds.
pub struct Model {
    pub file: ModelFile,
    pub predictor: Predictor,
}

#[non_exhaustive]
pub enum Predictor {
    Classifier(Classifier),
    Detector(Detector),
}

impl Model {
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        read_as(path.as_ref(), registry(), Self::new)
    }

    pub fn new(file: ModelFile, registry: &Registry) -> Result<Self> {
        let predictor = match file.root.name.as_str() {
            Classifier::PART => Predictor::Classifier(Classifier::load(&file.root, registry)?),
            _ => Predictor::Detector(Detector::load(&file.root, registry)?),
        };
        Ok(Self { file, predictor })
    }

    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        write(path.as_ref(), &self.file)
    }

    /// See [`Classifier::predict`].
    pub fn predict(&self, picture: impl Input) -> Result<Prediction> {
        let Predictor::Classifier(classifier) = &self.predictor else {
            return Err(self.is_no("classifier", "detect"));
        };
        classifier.predict(picture)
    }

    /// See [`Detector::detect`].
    pub fn detect(&self, picture: impl Input, sought: Sought) -> Result<Vec<Detection>> {
        let Predictor::Detector(detector) = &self.predictor else {
            return Err(self.is_no("detector", "predict"));
        };
        detector.detect(picture, sought)
    }

    fn is_no(&self, wanted: &'static str, command: &'static str) -> Error {
        FileError::OtherModel { found: self.file.root.name.clone(), wanted, command }.into()
    }
}

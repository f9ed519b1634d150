//! A model of any task, and reading one from its file.

use std::path::Path;

use ocellus_anomaly::{ANOMALOUS, FaultFinder, GOOD, Inspection};
use ocellus_artifact::{ModelFile, read, write};
use ocellus_classifier::{Classifier, Prediction};
use ocellus_core::{Detection, Error, FileError, Registry, Result};
use ocellus_detect::{Detector, Sought};
use ocellus_picture::Input;

use crate::fault_detector::{FaultDetector, faults};
use crate::registry::registry;

/// Reads a classifier from its model file.
pub fn load(path: impl AsRef<Path>) -> Result<Classifier> {
    load_with(path, registry())
}

/// Reads a classifier that may use families or extractors of your own.
pub fn load_with(path: impl AsRef<Path>, registry: Registry) -> Result<Classifier> {
    read_as(path.as_ref(), registry, |file, registry| match Model::new(file, registry)? {
        Model { predictor: Predictor::Classifier(classifier), .. } => Ok(classifier),
        other => Err(other.is_no("classifier")),
    })
}

/// Reads a detector from its model file. A fault finder, or a classifier of two classes, serves as one too.
pub fn load_detector(path: impl AsRef<Path>) -> Result<Detector> {
    read_as(path.as_ref(), registry(), |file, registry| match file.root.name.as_str() {
        FaultFinder::PART => Ok(Detector::new(FaultDetector(FaultFinder::load(&file.root)?))),
        _ => Detector::load(&file.root, registry),
    })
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
    FaultFinder(FaultFinder),
}

impl Model {
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        read_as(path.as_ref(), registry(), Self::new)
    }

    pub fn new(file: ModelFile, registry: &Registry) -> Result<Self> {
        let predictor = match file.root.name.as_str() {
            Classifier::PART => Predictor::Classifier(Classifier::load(&file.root, registry)?),
            FaultFinder::PART => Predictor::FaultFinder(FaultFinder::load(&file.root)?),
            _ => Predictor::Detector(Detector::load(&file.root, registry)?),
        };
        Ok(Self { file, predictor })
    }

    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        write(path.as_ref(), &self.file)
    }

    /// `classifier`, `detector` or `fault finder`.
    pub fn task(&self) -> &'static str {
        match self.predictor {
            Predictor::Classifier(_) => "classifier",
            Predictor::Detector(_) => "detector",
            Predictor::FaultFinder(_) => "fault finder",
        }
    }

    /// Those that a detector gives to objects, or another model to pictures.
    pub fn labels(&self) -> Vec<&str> {
        match &self.predictor {
            Predictor::Classifier(classifier) => {
                classifier.decision.classes.iter().map(String::as_str).collect()
            }
            Predictor::Detector(detector) => detector.labels(),
            Predictor::FaultFinder(_) => vec![GOOD, ANOMALOUS],
        }
    }

    /// See [`Classifier::predict`].
    pub fn predict(&self, picture: impl Input) -> Result<Prediction> {
        let Predictor::Classifier(classifier) = &self.predictor else {
            return Err(self.is_no("classifier"));
        };
        classifier.predict(picture)
    }

    /// See [`Detector::detect`]. A fault finder gives its faults.
    pub fn detect(&self, picture: impl Input, sought: Sought) -> Result<Vec<Detection>> {
        match &self.predictor {
            Predictor::Detector(detector) => detector.detect(picture, sought),
            Predictor::FaultFinder(finder) => faults(finder, picture, sought),
            Predictor::Classifier(_) => Err(self.is_no("detector")),
        }
    }

    /// See [`FaultFinder::inspect`].
    pub fn inspect(&self, picture: impl Input) -> Result<Inspection> {
        let Predictor::FaultFinder(finder) = &self.predictor else { return Err(self.is_no("fault finder")) };
        finder.inspect(picture)
    }

    /// The error of taking it for a model of another task.
    pub fn is_no(&self, wanted: &'static str) -> Error {
        let command = if matches!(self.predictor, Predictor::Detector(_)) { "detect" } else { "predict" };
        FileError::OtherModel { found: self.task().into(), wanted, command }.into()
    }
}

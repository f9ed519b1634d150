//! Trains image classifiers and object detectors from your own pictures, on a CPU, in seconds.
//!
//! Using a model takes its file and nothing else:
//!
//! ```
//! # let folder = tempfile::tempdir()?;
//! # std::env::set_current_dir(&folder)?;
//! # ocellus::sample::write(".".as_ref())?;
//! # let options = ocellus::Options { only: vec!["svm".into()], ..Default::default() };
//! # ocellus::open("pipeline.toml", ocellus::registry(), options)?.run()?;
//! let model = ocellus::load("runs/sample/models/svm.ocellus")?;
//! let photo = image::open("sample/astronaut.png")?;
//! let prediction = model.predict(&photo.crop_imm(44, 18, 25, 25))?;
//! println!("{} ({:.2})", prediction.label, prediction.score);
//! assert_eq!(prediction.label, "face");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! [`open`] runs pipelines, with families and extractors of your own if you add them to the [`registry`].

mod registry;
pub mod sample;

use std::path::Path;

pub use ocellus_classifier::{Classifier, ModelFile, Prediction};
pub use ocellus_core::results::Results;
pub use ocellus_core::{Error, Registry, Result};
pub use ocellus_data::Detection;
pub use ocellus_detect::{Detector, Sought};
pub use ocellus_pipeline::{Options, Pipeline};
pub use registry::registry;
pub use {
    image, ndarray, ocellus_artifact as artifact, ocellus_conformance as conformance, ocellus_core as core,
    ocellus_data as data, ocellus_svm as svm, schemars,
};

/// Reads a classifier from its model file.
pub fn load(path: impl AsRef<Path>) -> Result<Classifier> {
    load_with(path, registry())
}

/// Reads a classifier that may use families or extractors of your own.
pub fn load_with(path: impl AsRef<Path>, registry: Registry) -> Result<Classifier> {
    let file: ModelFile = artifact::read(path.as_ref())?;
    let registry = ocellus_external::register(registry, None);
    Classifier::load(&file.root, &registry).map_err(|error| error.at(path.as_ref().display()))
}

/// Reads a detector from its model file. A classifier of two classes serves as one too.
///
/// ```
/// # let folder = tempfile::tempdir()?;
/// # std::env::set_current_dir(&folder)?;
/// # ocellus::sample::write(".".as_ref())?;
/// # let options = ocellus::Options { only: vec!["svm".into()], ..Default::default() };
/// # ocellus::open("pipeline.toml", ocellus::registry(), options)?.run()?;
/// let detector = ocellus::load_detector("runs/sample/models/svm.ocellus")?;
/// let photo = image::open("sample/astronaut.png")?;
/// let found = detector.detect(&photo, ocellus::Sought::default())?;
/// for ocellus::Detection { label, rect, score } in &found {
///     println!("{label} at {}, {} ({score:.2})", rect.x, rect.y);
/// }
/// assert!(found.iter().any(|face| face.rect.contains((56.0, 30.0))));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn load_detector(path: impl AsRef<Path>) -> Result<Detector> {
    let file: ModelFile = artifact::read(path.as_ref())?;
    let registry = ocellus_external::register(registry(), None);
    Detector::load(&file.root, &registry).map_err(|error| error.at(path.as_ref().display()))
}

/// Reads and checks a pipeline file. It may name whatever is in `registry`, and outside commands.
pub fn open(path: impl AsRef<Path>, registry: Registry, options: Options) -> Result<Pipeline> {
    let path = path.as_ref();
    Pipeline::open(path, ocellus_external::register(registry, path.parent()), options)
}

//! Trains image classifiers, object detectors and fault finders from your own pictures, on a CPU, in seconds.
//!
//! [`train()`] does what `ocellus train` does, and using a model takes its file and nothing else:
//!
//! ```
//! # let folder = tempfile::tempdir()?;
//! # std::env::set_current_dir(&folder)?;
//! # ocellus::sample::write(".".as_ref())?;
//! # ocellus::image::open("sample/astronaut.png")?.crop_imm(44, 18, 25, 25).save("portrait.png")?;
//! let options = ocellus::TrainOptions { pretrained: ocellus::Pretrained::Never, ..Default::default() };
//! let trained = ocellus::train("sample/faces.zip", &options)?;
//! assert!(trained.assessment.score() > Some(0.9));
//! trained.model.save("faces.ocellus")?;
//!
//! let prediction = ocellus::load("faces.ocellus")?.predict("portrait.png")?;
//! assert_eq!(prediction.label, "face");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! [`open`] runs pipelines, with families and extractors of your own if you add them to the [`registry`].

// The command uses the library by its name, as any caller does.
extern crate self as ocellus;

pub mod cli;
pub mod sample;

use std::path::Path;

pub use ocellus_core::results::Results;
pub use ocellus_dataset::Grouping;
pub use ocellus_metrics::{Advice, Goal};
pub use ocellus_onnx::export as export_onnx;
pub use ocellus_pipeline::{Options, Pipeline};
pub use ocellus_recipes::{DEFAULT_NETWORK, Data, Effort, Pretrained, TrainOptions};
pub use ocellus_runtime::*;
pub use ocellus_train::{Assessment, TaskResults};
pub use {
    image, ndarray, ocellus_artifact as artifact, ocellus_conformance as conformance, ocellus_core as core,
    ocellus_runtime as runtime, ocellus_svm as svm, ocellus_train as train, ocellus_video as video, schemars,
};

/// Pictures, data sets and box files.
pub mod data {
    pub use ocellus_core::Detection;
    pub use {ocellus_annotations::*, ocellus_dataset::*, ocellus_picture::*};
}

/// A model with its assessment.
pub type Trained = ocellus_recipes::Trained<Model>;

/// Trains a classifier, a detector or a fault finder with nothing to tune. It writes no file unless the options name a folder.
pub fn train(data: impl Into<Data>, options: &TrainOptions) -> Result<Trained> {
    let ocellus_recipes::Trained { model, assessment, results, pipeline, report } =
        ocellus_recipes::train(data.into(), options, registry())?;
    Ok(Trained { model: Model::new(model, &registry())?, assessment, results, pipeline, report })
}

/// The families, extractors and transforms that come with Ocellus. Networks are downloaded when first named.
pub fn registry() -> Registry {
    let registry = ocellus_runtime::registry();
    #[cfg(feature = "embedding")]
    let registry = registry.with_extractor(ocellus_embedding::Embedding { fetch: Some(ocellus_hub::fetch) });
    registry
}

/// Reads and checks a pipeline file. It may name whatever is in `registry`, and outside commands.
pub fn open(path: impl AsRef<Path>, registry: Registry, options: Options) -> Result<Pipeline> {
    let path = path.as_ref();
    Pipeline::open(path, ocellus_external::register(registry, path.parent()), options)
}

//! Finding objects in whole pictures. This crate names no family and no extractor.
//!
//! A [`Detector`] is the front of any [`DetectorModel`]. The sliding-window one has a `class_detector` per label, which
//! slides a `window_classifier` over a `pyramid` of a `scene`, lets a second one move (`regress`) and judge the
//! survivors, and merges what overlaps (`suppress`).

mod class_detector;
mod detector;
mod frame;
mod model;
mod pyramid;
mod regress;
mod scan;
mod scene;
mod sliding_window;
mod stored;
mod suppress;
mod train;
mod window_classifier;

pub use detector::Detector;
pub use model::{DetectorModel, Sought};
pub use scan::Scan;
pub use train::{Found, Photo, Plan, StageLearner, Trained, TrainingSet, TrainingSettings, train};

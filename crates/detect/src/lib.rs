//! Finding objects in whole pictures. This crate names no family and no extractor.
//!
//! A [`Detector`] is the front of any [`DetectorModel`]. The sliding-window one has a `class_detector` per label, which
//! slides a `window_classifier` over a `pyramid` of a `scene`, lets a second one move (`regress`) and judge the
//! survivors, and merges what overlaps (`suppress`). The `neural` one has a small head on a pretrained network.

mod class_detector;
mod detector;
mod frame;
mod load;
mod model;
mod neural;
mod pyramid;
mod regress;
mod scan;
mod scene;
mod sliding_window;
mod stored;
mod suppress;
mod track;
mod train;
mod window_classifier;
mod window_network;

pub use detector::Detector;
pub use model::{DetectorModel, ExportedBoxes, Sought};
pub use neural::{HeadPlan, HeadSettings, cache_maps, train_head};
pub use scan::Scan;
pub use track::Tracker;
pub use train::{Found, Photo, Plan, StageLearner, Trained, TrainingSet, TrainingSettings, train};

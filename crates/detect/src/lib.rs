//! Finding objects in whole pictures. This crate names no family and no extractor.
//!
//! A [`Detector`] has a `finder` per label. A finder slides a `scorer` over a `pyramid` of a `scene`, lets a
//! second one move (`regress`) and judge the survivors, and merges what overlaps (`suppress`). `train` makes
//! detectors, and `evaluate` measures them.

mod detector;
mod evaluate;
mod finder;
mod frame;
mod pyramid;
mod regress;
mod scan;
mod scene;
mod scorer;
mod suppress;
mod train;

pub use detector::{Detector, Sought};
pub use evaluate::{Judged, Verdict, metrics};
pub use scan::Scan;
pub use train::{Learner, Material, Photo, Plan, Trained, TrainingSettings, train};

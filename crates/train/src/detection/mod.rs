//! The task of detecting: its pictures, the fit with its thresholds, and its assessment.

mod assessment;
mod data;
mod fit;
mod galleries;
mod settings;

pub use self::assessment::evaluate_detector;
pub use self::data::DetectionData;
pub(crate) use self::data::unreadable;
pub use self::fit::ObjectDetection;
pub use self::settings::{DetectorPlan, DetectorSettings, NETWORK_STEP, StageSettings};

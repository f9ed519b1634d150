//! Learning as a library: from samples, in files or in memory, to a model and its assessment. This crate knows no
//! pipeline file, stage or output folder, and keeps its work in any [`Cache`](ocellus_artifact::Cache).
//!
//! `task` and `assessment` are the skeleton. `classification`, `detection` and `faults` each supply a fit, scores and metrics.

mod assessment;
mod classification;
mod context;
mod detection;
mod faults;
mod features;
mod galleries;
mod loader;
mod one_or_many;
pub mod progress;
mod rows;
mod samples;
mod sweep;
mod task;

pub use assessment::{Assessment, Predictions, TaskResults};
pub use classification::{
    ClassPredictions, ClassWeight, Classification, Experiment, Learner, ModelPlan, ModelSettings, Search,
    WeightRule, evaluate_classifier,
};
pub use context::{Context, default_budget};
pub use detection::{
    DetectionData, DetectorPlan, DetectorSettings, NETWORK_STEP, ObjectDetection, StageSettings,
    evaluate_detector,
};
pub use faults::{AnomalyPlan, AnomalySettings, FaultFinding, evaluate_fault_finder};
pub use features::{FeatureSets, FeatureSettings};
pub use loader::Loader;
pub use one_or_many::OneOrMany;
pub use rows::{RowSearch, check_training, search_rows};
pub use samples::{digest_of, summarize};
pub use task::{Fitted, Task};

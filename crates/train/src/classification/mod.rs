//! The task of classifying: a search by cross-validation, the final fit, and its assessment.

mod assessment;
mod cross_validation;
mod experiment;
mod figures;
mod fit;
mod learner;
mod memory;
mod plan;
mod predictions;
mod search;
mod settings;
mod suspects;

pub use self::assessment::{Classification, evaluate_classifier};
pub use self::experiment::Experiment;
pub use self::learner::Learner;
pub(crate) use self::memory::SPARE_BYTES;
pub use self::plan::ModelPlan;
pub use self::predictions::ClassPredictions;
pub use self::search::Search;
pub use self::settings::{ClassWeight, ModelSettings, WeightRule};

//! From pictures with boxes, or crops and backgrounds, to a sliding-window detector.

mod augment;
mod detail;
mod fit;
mod geometry;
mod learner;
mod mine;
mod plan;
mod sampling;
mod settings;
mod symmetry;
mod trainer;
mod training_set;

pub use self::fit::{Found, Trained, train};
pub use self::learner::StageLearner;
pub use self::plan::Plan;
pub use self::settings::TrainingSettings;
pub use self::training_set::{Photo, TrainingSet};

//! From pictures with boxes, or crops and backgrounds, to a sliding-window detector.

mod augment;
mod detail;
mod fit;
mod geometry;
mod learner;
mod mine;
mod network;
mod plan;
mod sampling;
mod settings;
mod symmetry;
mod thresholds;
mod trainer;
mod training_set;

pub use self::fit::{Trained, train};
pub use self::learner::StageLearner;
pub use self::plan::{Plan, afford};
pub use self::settings::TrainingSettings;
pub use self::symmetry::may_mirror_all;
pub use self::thresholds::{Found, unseen_thresholds};
pub use self::training_set::{Photo, TrainingSet};

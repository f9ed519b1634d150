//! A fitted classifier: the one path from pixels to probabilities that training, prediction and detection
//! share, and its parts in a model file.

mod chain;
mod classifier;
mod embed;
mod export;
mod familiarity;
mod file;
mod view;

pub use chain::{Chain, Head, Leaf};
pub use classifier::{Calibrated, Classifier, Decision, Describe, Member, Prediction};
pub use familiarity::Familiarity;
pub use view::{View, mean_over_views};

//! What `ocellus train` does: it looks at the data, builds a pipeline, and runs it.

mod classifier;
mod data;
mod detector;
mod options;
mod recipe;
mod train;

pub use classifier::DEFAULT_NETWORK;
pub use data::{Data, run_name};
pub use options::{Effort, TrainOptions};
pub use train::{Trained, train};

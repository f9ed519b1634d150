//! What `ocellus train` does: it looks at the data, builds a pipeline, and runs it.

mod classifier;
mod data;
mod detector;
mod faults;
mod network;
mod options;
mod recipe;
mod train;

pub use data::{Data, run_name};
pub use network::{DEFAULT_NETWORK, embedding};
pub use options::{Effort, Pretrained, TrainOptions};
pub use train::{Trained, train};

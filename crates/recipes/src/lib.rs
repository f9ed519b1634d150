//! What `ocellus train` knows: it looks at a data set and writes a pipeline. This crate runs nothing.

mod classifier;
mod detector;
mod options;
mod pretrained;

pub use classifier::classifier;
pub use detector::{DetectorOptions, detector};
pub use options::{ClassifierOptions, Effort};
pub use pretrained::DEFAULT_NETWORK;

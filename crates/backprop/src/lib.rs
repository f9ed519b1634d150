//! Layers that learn, for small networks that are trained on a CPU.
//!
//! One picture goes forward and backward on one thread, and no layer looks across a batch. So a batch's gradient is a
//! sum in a fixed order, and a model does not depend on the number of threads.

mod depthwise;
mod export;
mod grid;
mod layer;
mod optimizer;
mod parameters;
#[cfg(test)]
mod tests;
mod weights;

pub use export::export;
pub use grid::Grid;
pub use layer::{Layer, Tape, backward, forward};
pub use optimizer::{Optimizer, Schedule};
pub use parameters::Parameters;
pub use weights::Weights;

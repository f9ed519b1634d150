//! What the detector stages and `evaluate` share: reading the pictures, and measuring a detector on them.

mod assessment;
mod inputs;

pub use assessment::{Assessed, TestSet};
pub use inputs::Inputs;

//! What can be done with pipelines, runs and models besides running them.

mod diff;
mod evaluate;
mod export;
mod plan;
mod resources;
mod snakemake;

pub use diff::Difference;
pub use evaluate::{Evaluated, Evaluation, Examples};
pub use plan::Plan;

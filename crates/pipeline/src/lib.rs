//! A pipeline file to a graph of stages, and its execution. This crate is given a registry, and names no
//! family and no extractor. The learning is `ocellus_train`'s.
//!
//! `file` reads and writes the TOML, `stages` declares each stage in the `graph` and says what it computes, a `run`
//! takes it through the `store`, and `execute` puts the results in the run's folder.

mod changes;
mod execute;
mod file;
mod graph;
mod history;
mod inputs;
mod job;
mod options;
mod output;
mod parts;
mod pipeline;
mod record;
mod run;
mod stages;
mod store;
mod tools;

pub use execute::Outcome;
pub use file::{PipelineFile, schema};
pub use inputs::Inputs;
pub use job::Job;
pub use options::Options;
pub use pipeline::Pipeline;
pub use record::RunRecord;
pub use store::{Freed, Store, collect_garbage};
pub use tools::{Difference, Evaluated, Evaluation, Examples, Plan};

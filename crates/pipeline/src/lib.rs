//! A pipeline file to a graph of stages, and its execution. This crate is given a registry, and names no
//! family and no extractor.
//!
//! `file` reads and checks what the user wrote, `graph` derives the stages and their keys, `run` executes
//! them through the store, `stages` says what each computes, and `study` holds the learning that they share.

mod detection;
mod file;
mod graph;
mod output;
mod pipeline;
mod progress;
mod record;
mod run;
mod stages;
mod study;
mod tools;

pub use file::schema;
pub use output::Output;
pub use pipeline::{Options, Pipeline};
pub use record::RunRecord;
pub use study::default_budget;
pub use tools::{Difference, Evaluation, Plan};

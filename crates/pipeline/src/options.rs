//! What the command line adds to a pipeline file.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Options {
    /// What the file's paths are relative to, in place of its own folder.
    pub data_dir: Option<PathBuf>,
    /// If not empty, only these models, scans, detectors and fault finders run, with what they need.
    pub only: Vec<String>,
    /// Overrides of the form `key=value`.
    pub set: Vec<String>,
    /// Where the results go, in place of `runs/NAME`.
    pub out: Option<PathBuf>,
    pub store: PathBuf,
    /// The bytes that a run may use, in place of [`default_budget`](ocellus_train::default_budget).
    pub memory: Option<usize>,
}

impl Default for Options {
    fn default() -> Self {
        Self { data_dir: None, only: vec![], set: vec![], out: None, store: ".ocellus".into(), memory: None }
    }
}

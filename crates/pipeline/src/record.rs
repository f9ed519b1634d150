//! `run.json`: what varies between runs.

use std::path::{Path, PathBuf};
use std::time::{Instant, SystemTime};

use ocellus_core::{At, RELEASE, Result};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use sysinfo::{CpuRefreshKind, RefreshKind, System};

use crate::Options;

/// How a run came about, where, and how long it took.
#[derive(Serialize, Deserialize)]
pub struct RunRecord {
    pub version: String,
    /// In seconds since 1970.
    pub finished: u64,
    pub seconds: f64,
    pub hardware: Value,
    pub stages: Vec<StageRecord>,
    /// The pipeline file and the options, with absolute paths; absent where a saved model was evaluated.
    pub invocation: Option<(PathBuf, Options)>,
    /// The pipeline's tables with overrides and defaults filled in.
    pub settings: Value,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct StageRecord {
    pub name: String,
    pub cached: bool,
    pub seconds: f64,
}

impl RunRecord {
    pub const FILE: &str = "run.json";

    pub fn new(started: Instant, stages: Vec<StageRecord>) -> Self {
        let system = System::new_with_specifics(RefreshKind::nothing().with_cpu(CpuRefreshKind::nothing()));
        Self {
            version: RELEASE.to_owned(),
            finished: SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs(),
            seconds: started.elapsed().as_secs_f64(),
            hardware: json!({
                "processor": system.ok().and_then(|system| Some(system.cpus().first()?.brand().to_owned())),
                "instruction_set": ocellus_math::instruction_set(),
                "threads": rayon::current_num_threads(),
                "system": format!("{} {}", std::env::consts::OS, std::env::consts::ARCH),
            }),
            stages,
            invocation: None,
            settings: Value::Null,
        }
    }

    /// The record in a run's output folder.
    pub fn read(folder: &Path) -> Result<Self> {
        read_json(&folder.join(Self::FILE))
    }
}

pub(crate) fn to_json(value: &impl Serialize) -> Vec<u8> {
    (serde_json::to_string_pretty(value).expect("records have text keys") + "\n").into_bytes()
}

pub(crate) fn read_json<T: serde::de::DeserializeOwned>(path: &Path) -> Result<T> {
    let read = || serde_json::from_slice(&std::fs::read(path).at(path.display())?).at(path.display());
    read().map_err(|error| error.remedy("name the folder that a run wrote, such as runs/NAME"))
}

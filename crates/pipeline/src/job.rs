//! Which folder under `runs/` a job's results go to. The same job replaces its run, and another gets a folder of its own.

use std::fs::{self, File};
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use itertools::Itertools;
use ocellus_artifact::JOB;
use ocellus_core::{At, Result};

use crate::RunRecord;

/// The name of the text among the results of a pipeline that has no file of its own.
pub const PIPELINE_FILE: &str = "pipeline.toml";
const RUNS: &str = "runs";

/// Work that is known by the paths of what it was given: its data, its pipeline file, or a model and its data.
pub struct Job {
    name: String,
    identity: String,
    exists: bool,
}

impl Job {
    pub fn new(name: &str, paths: &[&Path]) -> Self {
        Self { name: name.into(), identity: identity(paths), exists: paths.iter().all(|path| path.exists()) }
    }

    /// The one that it has, or else the first that is free of `runs/NAME`, `runs/NAME-2` and so on.
    pub fn folder(&self) -> PathBuf {
        let others = fs::read_dir(RUNS).map_or(0, Iterator::count);
        let name = |number| if number == 1 { self.name.clone() } else { format!("{}-{number}", self.name) };
        let folders = (1..).map(|number| Path::new(RUNS).join(name(number)));
        let own =
            folders.clone().take(others + 100).find(|folder| owner(folder).as_ref() == Some(&self.identity));
        own.or_else(|| folders.clone().find(|folder| owner(folder).is_none()))
            .expect("numbers do not run out")
    }

    /// Its [folder](Self::folder), which no other job will take from now on. One that is bound to fail takes none.
    pub fn claim(&self) -> Result<PathBuf> {
        loop {
            let folder = self.folder();
            if !self.exists || owner(&folder).as_ref() == Some(&self.identity) {
                return Ok(folder);
            }
            let mark = fs::create_dir_all(&folder).and_then(|()| {
                let mut mark =
                    tempfile::Builder::new().prefix(JOB).make_in(&folder, |at| File::create_new(at))?;
                mark.write_all(self.identity.as_bytes()).map(|()| mark)
            });
            match mark
                .at(format!("cannot make the folder {}", folder.display()))?
                .persist_noclobber(folder.join(JOB))
            {
                Err(lost) if lost.error.kind() == ErrorKind::AlreadyExists && owner(&folder).is_some() => {}
                outcome => {
                    return outcome.map(|_| folder.clone()).map_err(|it| it.error).at(folder.display());
                }
            }
        }
    }
}

/// Paths below the working folder are relative, so that a project can be moved as a whole.
fn identity(paths: &[&Path]) -> String {
    let here = fs::canonicalize(".").unwrap_or_default();
    let line = |path: &&Path| {
        let path = fs::canonicalize(path).unwrap_or_else(|_| path.into());
        format!("{}\n", path.strip_prefix(&here).unwrap_or(&path).display())
    };
    paths.iter().map(line).join("")
}

/// The job that has claimed a folder or, where `--out` named it, whose results lie there.
fn owner(folder: &Path) -> Option<String> {
    let recorded = || {
        let RunRecord { invocation, settings, .. } = RunRecord::read(folder).ok()?;
        let file = invocation?.0;
        if identity(&[&file]) != identity(&[&folder.join(PIPELINE_FILE)]) {
            return Some(identity(&[&file]));
        }
        let tasks = ["detectors", "anomalies"].iter().filter_map(|task| settings[task].as_object());
        let sources = tasks
            .flat_map(|tables| tables.values())
            .flat_map(|table| ["boxes", "crops", "good"].map(|key| &table[key]));
        sources
            .chain([&settings["data"]["source"]])
            .find_map(|path| Some(identity(&[path.as_str()?.as_ref()])))
    };
    let has_results = || folder.join(RunRecord::FILE).exists();
    fs::read_to_string(folder.join(JOB))
        .ok()
        .or_else(|| has_results().then(|| recorded().unwrap_or_default()))
}

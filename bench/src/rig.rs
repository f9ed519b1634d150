//! Where things are, and running the `ocellus` binary under a stopwatch.

use std::fs::{self, File};
use std::path::{Path, PathBuf, absolute};
use std::process::Command;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use serde_json::Value;
use tempfile::TempDir;
use wait4::Wait4;

pub struct Rig {
    /// The repository.
    pub root: PathBuf,
    pub data: PathBuf,
    /// The peers' scripts and their results.
    pub reference: PathBuf,
    pub peers: PathBuf,
    pub program: PathBuf,
    /// One that was built before.
    pub wheel: Option<PathBuf>,
}

/// One whole process of `ocellus`.
pub struct Timed {
    pub seconds: f64,
    pub cpu_seconds: f64,
    pub peak_mib: f64,
    pub stdout: String,
}

/// A folder to work in, with a store that starts empty. It goes when this does.
pub struct Desk<'a> {
    rig: &'a Rig,
    folder: TempDir,
}

impl Rig {
    pub fn new(program: &Path, wheel: Option<PathBuf>, shared: &Path, peers: &Path) -> Result<Self> {
        let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("..").canonicalize()?;
        let (data, reference) = (absolute(shared.join("data"))?, absolute(shared.join("reference"))?);
        let wheel = wheel.map(absolute).transpose()?;
        Ok(Self { root, data, reference, peers: absolute(peers)?, program: absolute(program)?, wheel })
    }

    pub fn desk(&self) -> Result<Desk<'_>> {
        Ok(Desk { rig: self, folder: tempfile::tempdir()? })
    }

    /// A file or folder of the real data, as an argument.
    pub fn data(&self, name: &str) -> String {
        self.data.join(name).display().to_string()
    }
}

impl Desk<'_> {
    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    /// Runs `ocellus` here.
    pub fn ocellus(&self, arguments: &[&str]) -> Result<Timed> {
        let mut command = Command::new(&self.rig.program);
        command.args(arguments).current_dir(&self.folder);
        command.stdout(File::create(self.path("stdout"))?).stderr(File::create(self.path("stderr"))?);
        let start = Instant::now();
        let usage = command.spawn()?.wait4()?;
        let seconds = start.elapsed().as_secs_f64();
        let stderr = fs::read_to_string(self.path("stderr"))?;
        ensure!(usage.status.success(), "ocellus {arguments:?}: {stderr}");
        let peak_mib = usage.rusage.maxrss as f64 / f64::from(1 << 20);
        let cpu_seconds = (usage.rusage.utime + usage.rusage.stime).as_secs_f64();
        Ok(Timed { seconds, cpu_seconds, peak_mib, stdout: fs::read_to_string(self.path("stdout"))? })
    }

    /// Runs one of the repository's pipelines on the real data, into `out`.
    pub fn run(&self, pipeline: &str, arguments: &[&str]) -> Result<Timed> {
        let file = self.pipeline(pipeline).display().to_string();
        self.ocellus(&[&["run", &file, "--data-dir", &self.rig.data(""), "--out", "out"], arguments].concat())
    }

    pub fn pipeline(&self, name: &str) -> PathBuf {
        self.rig.root.join("pipelines").join(name)
    }

    /// A figure of the model that the run in `out` chose, such as `test/accuracy`.
    pub fn chosen(&self, figure: &str) -> Result<f64> {
        let results = self.results()?;
        number(&results, &format!("/models/{}/{figure}", results["chosen"].as_str().unwrap_or_default()))
    }

    /// The `results.json` in `out`.
    pub fn results(&self) -> Result<Value> {
        read_json(&self.path("out/results.json"))
    }
}

pub fn read_json(path: &Path) -> Result<Value> {
    Ok(serde_json::from_slice(&fs::read(path).with_context(|| path.display().to_string())?)?)
}

/// The number at a JSON pointer, such as `/test/accuracy`.
pub fn number(value: &Value, pointer: &str) -> Result<f64> {
    value.pointer(pointer).and_then(Value::as_f64).with_context(|| format!("there is no number at {pointer}"))
}

/// The least time that `work` takes in `repeats` tries, with its last outcome.
pub fn fastest<T>(repeats: usize, mut work: impl FnMut() -> Result<T>) -> Result<(f64, T)> {
    let mut timed = || {
        let start = Instant::now();
        work().map(|outcome| (start.elapsed().as_secs_f64(), outcome))
    };
    (1..repeats)
        .try_fold(timed()?, |(least, _), _| timed().map(|(seconds, outcome)| (seconds.min(least), outcome)))
}

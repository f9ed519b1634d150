//! What each run has used, which is what `gc` has to keep.
//!
//! A journal is a text file: the run's output folder, then one entry's name per line. It grows as the run
//! goes, so that an interrupted run keeps its work too.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use ocellus_core::{At, Result};

pub const FOLDER: &str = "journals";
/// The file that tells a store from any other folder. Each run holds a shared lock on it.
pub const MARK: &str = ".ocellus-store";

#[derive(Default)]
pub struct Journal {
    /// Every use, in order.
    pub used: Vec<String>,
    written: HashSet<String>,
    file: Option<File>,
    _lock: Option<File>,
    /// The journals of runs into the same folder that began before this one.
    earlier: Vec<PathBuf>,
}

/// A journal as another process finds it.
pub struct Found {
    pub path: PathBuf,
    pub out: PathBuf,
    pub entries: Vec<String>,
}

impl Journal {
    pub fn start(root: &Path, out: &Path) -> Result<Self> {
        fs::create_dir_all(out).at(format!("cannot make the folder {}", out.display()))?;
        let attempt = || {
            let out = fs::canonicalize(out)?;
            let earlier = Found::all(root).filter(|found| found.out == out).map(|found| found.path).collect();
            fs::create_dir_all(root)?;
            let lock = File::options().read(true).append(true).create(true).open(root.join(MARK))?;
            // Where a file system has no locks, `gc` cannot take one either.
            drop(lock.lock_shared());
            fs::create_dir_all(root.join(FOLDER))?;
            let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_nanos();
            let mut file = File::create(root.join(FOLDER).join(format!("{now}-{}.log", std::process::id())))?;
            writeln!(file, "{}", out.display())?;
            std::io::Result::Ok(Self { file: Some(file), _lock: Some(lock), earlier, ..Self::default() })
        };
        attempt().at(format!("cannot write to the store {}", root.display()))
    }

    pub fn note(&mut self, names: impl IntoIterator<Item = String>) {
        let start = self.used.len();
        self.used.extend(names);
        let new = self.used[start..].iter().filter(|name| self.written.insert(name.to_string()));
        let lines: String = new.flat_map(|name| [name, "\n"]).collect();
        // A line that is lost lets `gc` free an entry, which costs only the time to compute it again.
        self.file.iter_mut().for_each(|file| drop(file.write_all(lines.as_bytes())));
    }

    pub fn supersede(&mut self) {
        self.earlier.drain(..).for_each(|path| drop(fs::remove_file(path)));
    }
}

impl Found {
    pub fn all(root: &Path) -> impl Iterator<Item = Self> {
        fs::read_dir(root.join(FOLDER)).into_iter().flatten().flatten().filter_map(|entry| {
            let (name, path) = (entry.file_name().into_string().ok()?, entry.path());
            let (time, process) = name.strip_suffix(".log")?.split_once('-')?;
            time.parse::<u128>()
                .ok()
                .filter(|&time| time > u32::MAX.into())
                .zip(process.parse::<u32>().ok())?;
            let text = fs::read_to_string(&path).ok()?;
            let mut lines = text.lines();
            let out = lines.next().map(PathBuf::from).filter(|out| out.is_absolute())?;
            Some(Self { path, out, entries: lines.map(str::to_owned).collect() })
        })
    }
}

//! A folder of artifacts, each under the hash of what it was computed from.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard};

use ocellus_artifact::{Cache, Header, MemoryCache, write_atomically};
use ocellus_core::{Digest, Result};

use super::journal::Journal;

/// Entries appear whole, and whatever is missing is computed again, so any number of processes can share a
/// store and any entry can be deleted at any time.
#[derive(Default)]
pub struct Store {
    /// Absent for a store that lies in `memory`.
    root: Option<PathBuf>,
    memory: MemoryCache,
    writable: bool,
    journal: Mutex<Journal>,
}

impl Store {
    pub fn open(root: &Path) -> Self {
        Self { writable: true, ..Self::read_only(root) }
    }

    /// A store whose entries, as far as this run uses them, are kept for as long as the folder `out` exists.
    pub fn open_for_run(root: &Path, out: &Path) -> Result<Self> {
        Ok(Self { journal: Journal::start(root, out)?.into(), ..Self::open(root) })
    }

    /// A store that finds what is there and keeps nothing new.
    pub fn read_only(root: &Path) -> Self {
        Self { root: Some(root.to_owned()), ..Self::default() }
    }

    /// A store that writes no file, and holds per-picture values until they take `bytes`.
    pub fn in_memory(bytes: usize) -> Self {
        Self { memory: MemoryCache::new(bytes), ..Self::default() }
    }

    /// Whether there is an intact entry of this kind under `key`.
    pub fn holds(&self, kind: &str, key: Digest) -> bool {
        self.read(&format!("{kind}/{key}")).is_some_and(|bytes| Header::of(&bytes).is_ok())
    }

    /// Does `work`, and names the entries that it read or wrote.
    pub fn watch<T>(&self, work: impl FnOnce() -> T) -> (T, BTreeSet<String>) {
        let start = self.journal().used.len();
        let outcome = work();
        (outcome, self.journal().used[start..].iter().cloned().collect())
    }

    /// Declares the run complete, so that earlier runs into the same folder no longer keep anything.
    pub fn supersede_earlier_runs(&self) {
        self.journal().supersede();
    }

    fn journal(&self) -> MutexGuard<'_, Journal> {
        self.journal.lock().expect("noting a name does not panic")
    }
}

impl Cache for Store {
    fn read(&self, name: &str) -> Option<Vec<u8>> {
        self.root.as_ref().map_or_else(|| self.memory.read(name), |root| fs::read(root.join(name)).ok())
    }

    fn write(&self, name: String, bytes: Vec<u8>) -> Result<()> {
        let Some(root) = &self.root else { return self.memory.write(name, bytes) };
        self.keep(vec![name.clone()]);
        if self.writable { write_atomically(&root.join(name), &bytes) } else { Ok(()) }
    }

    fn list(&self, folder: &str) -> BTreeSet<String> {
        let Some(root) = &self.root else { return self.memory.list(folder) };
        let entries = fs::read_dir(root.join(folder)).into_iter().flatten().flatten();
        entries.filter_map(|entry| entry.file_name().into_string().ok()).collect()
    }

    fn keep(&self, names: Vec<String>) {
        self.journal().note(names);
    }
}

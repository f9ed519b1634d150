//! A folder of artifacts, each under the hash of what it was computed from.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard};

use ocellus_core::{Digest, Result};

use crate::journal::Journal;
use crate::{Artifact, Shelf, envelope};

/// Entries appear whole, and whatever is missing is computed again, so any number of processes can share a
/// store and any entry can be deleted at any time.
#[derive(Default)]
pub struct Store {
    /// Absent for a store that finds nothing.
    root: Option<PathBuf>,
    writable: bool,
    journal: Mutex<Journal>,
}

impl Store {
    pub fn open(root: &Path) -> Result<Self> {
        Ok(Self { writable: true, ..Self::read_only(root) })
    }

    /// A store whose entries, as far as this run uses them, are kept for as long as the folder `out` exists.
    pub fn open_for_run(root: &Path, out: &Path) -> Result<Self> {
        Ok(Self { journal: Journal::start(root, out)?.into(), ..Self::open(root)? })
    }

    /// A store that finds what is there and keeps nothing new.
    pub fn read_only(root: &Path) -> Self {
        Self { root: Some(root.to_owned()), ..Self::default() }
    }

    /// A store that finds nothing and keeps nothing, for commands that must leave no trace.
    pub fn forgetful() -> Self {
        Self::default()
    }

    /// The entry under `key`. A damaged one counts as missing, so that it is computed again.
    pub fn get<T: Artifact>(&self, key: Digest) -> Option<T> {
        let name = entry_name::<T>(key);
        self.peek(&name).inspect(|_| self.keep([name.clone()]))
    }

    pub fn put<T: Artifact>(&self, key: Digest, value: &T) -> Result<()> {
        self.put_entry(entry_name::<T>(key), value)
    }

    /// Whether there is an intact entry of this kind under `key`.
    pub fn holds(&self, kind: &str, key: Digest) -> bool {
        self.bytes(&format!("{kind}/{key}")).is_some_and(|bytes| envelope::Header::of(&bytes).is_ok())
    }

    /// The per-picture values of one recipe, such as a preparation or an extractor with its settings.
    pub fn shelf<T>(&self, recipe: Digest) -> Shelf<'_, T> {
        Shelf::new(self, recipe)
    }

    /// Does `work`, and names the entries that it read or wrote.
    pub fn watch<T>(&self, work: impl FnOnce() -> T) -> (T, BTreeSet<String>) {
        let start = self.journal().used.len();
        let outcome = work();
        (outcome, self.journal().used[start..].iter().cloned().collect())
    }

    /// Counts entries as used by this run.
    pub fn keep(&self, names: impl IntoIterator<Item = String>) {
        self.journal().note(names);
    }

    /// Declares the run complete, so that earlier runs into the same folder no longer keep anything.
    pub fn supersede_earlier_runs(&self) {
        self.journal().supersede();
    }

    pub(crate) fn peek<T: Artifact>(&self, name: &str) -> Option<T> {
        envelope::from_bytes(&self.bytes(name)?)
            .inspect_err(|error| tracing::warn!("ignoring the store's {name}: {}", error.cause))
            .ok()
    }

    pub(crate) fn put_entry<T: Artifact>(&self, name: String, value: &T) -> Result<()> {
        let Some(root) = self.root.as_ref().filter(|_| self.writable) else { return Ok(()) };
        let path = root.join(&name);
        self.keep([name]);
        envelope::write(&path, value)
    }

    /// The names of the files in one of the store's folders, in order.
    pub(crate) fn list(&self, folder: &str) -> BTreeSet<String> {
        let entries = self.root.iter().flat_map(|root| fs::read_dir(root.join(folder))).flatten().flatten();
        entries.filter_map(|entry| entry.file_name().into_string().ok()).collect()
    }

    fn bytes(&self, name: &str) -> Option<Vec<u8>> {
        fs::read(self.root.as_ref()?.join(name)).ok()
    }

    fn journal(&self) -> MutexGuard<'_, Journal> {
        self.journal.lock().expect("noting a name does not panic")
    }
}

fn entry_name<T: Artifact>(key: Digest) -> String {
    format!("{}/{key}", T::KIND)
}

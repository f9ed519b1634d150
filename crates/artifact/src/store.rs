//! A folder of artifacts, each under the hash of what it was computed from.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use ocellus_core::{Digest, Result};

use crate::{Artifact, Shelf, envelope};

/// Entries never change and appear whole, so any number of processes can share a store.
pub struct Store {
    /// Absent for a store that keeps nothing.
    root: Option<PathBuf>,
    used: Mutex<BTreeSet<String>>,
}

impl Store {
    pub fn open(root: &Path) -> Result<Self> {
        Ok(Self { root: Some(root.to_owned()), used: Mutex::default() })
    }

    /// A store that finds nothing and keeps nothing, for commands that must leave no trace.
    pub fn forgetful() -> Self {
        Self { root: None, used: Mutex::default() }
    }

    /// The entry under `key`. A damaged one counts as missing, so that it is computed again.
    pub fn get<T: Artifact>(&self, key: Digest) -> Option<T> {
        self.get_entry(&entry_name::<T>(key))
    }

    pub fn put<T: Artifact>(&self, key: Digest, value: &T) -> Result<()> {
        self.put_entry(&entry_name::<T>(key), value)
    }

    /// The per-picture values of one recipe, such as a preparation or an extractor with its settings.
    pub fn shelf<T>(&self, recipe: Digest) -> Shelf<'_, T> {
        Shelf::new(self, recipe)
    }

    pub(crate) fn get_entry<T: Artifact>(&self, name: &str) -> Option<T> {
        let bytes = fs::read(self.root.as_ref()?.join(name)).ok()?;
        self.note(name);
        envelope::from_bytes(&bytes)
            .inspect_err(|error| tracing::warn!("computing {name} again, because {}", error.cause))
            .ok()
    }

    pub(crate) fn put_entry<T: Artifact>(&self, name: &str, value: &T) -> Result<()> {
        self.note(name);
        self.root.iter().try_for_each(|root| envelope::write(&root.join(name), value))
    }

    /// The names of the files in one of the store's folders, in order.
    pub(crate) fn list(&self, folder: &str) -> BTreeSet<String> {
        let entries = self.root.iter().flat_map(|root| fs::read_dir(root.join(folder))).flatten().flatten();
        entries.filter_map(|entry| entry.file_name().into_string().ok()).collect()
    }

    fn note(&self, name: &str) {
        self.used.lock().expect("inserting does not panic").insert(name.to_owned());
    }
}

fn entry_name<T: Artifact>(key: Digest) -> String {
    format!("{}/{key}", T::KIND)
}

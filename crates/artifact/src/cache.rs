//! The one interface through which learning keeps its work.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Mutex;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use ocellus_core::{Digest, Result};

use crate::envelope::{Artifact, from_bytes, to_bytes};

/// The folder of the entries that hold per-picture values.
pub const ITEMS: &str = "items";

/// Entries by name. Any of them may be lost at any time, and is then computed again.
pub trait Cache: Sync {
    fn read(&self, name: &str) -> Option<Vec<u8>>;

    fn write(&self, name: String, bytes: Vec<u8>) -> Result<()>;

    /// What follows `folder/` in the names that start so.
    fn list(&self, folder: &str) -> BTreeSet<String>;

    /// Notes that entries which were read have been of use.
    fn keep(&self, _names: Vec<String>) {}
}

impl dyn Cache + '_ {
    /// The entry under `key`. A damaged one counts as missing.
    pub fn get<T: Artifact>(&self, key: Digest) -> Option<T> {
        let name = format!("{}/{key}", T::KIND);
        self.peek(&name).inspect(|_| self.keep(vec![name.clone()]))
    }

    /// The same, computed and kept if it is missing.
    pub fn get_or<T: Artifact>(&self, key: Digest, compute: impl FnOnce() -> Result<T>) -> Result<T> {
        self.get(key).map_or_else(|| compute().and_then(|value| self.put(key, &value).map(|()| value)), Ok)
    }

    pub fn put<T: Artifact>(&self, key: Digest, value: &T) -> Result<()> {
        self.write(format!("{}/{key}", T::KIND), to_bytes(value))
    }

    pub(crate) fn peek<T: Artifact>(&self, name: &str) -> Option<T> {
        from_bytes(&self.read(name)?)
            .inspect_err(|error| tracing::warn!("ignoring the store's {name}: {}", error.cause))
            .ok()
    }
}

/// No store: the entries last as long as this value does. By default it keeps no per-picture values.
#[derive(Default)]
pub struct MemoryCache {
    entries: Mutex<BTreeMap<String, Vec<u8>>>,
    room: AtomicUsize,
}

impl MemoryCache {
    /// Keeps per-picture values until they take `bytes`.
    pub fn new(bytes: usize) -> Self {
        Self { room: bytes.into(), ..Self::default() }
    }
}

impl Cache for MemoryCache {
    fn read(&self, name: &str) -> Option<Vec<u8>> {
        self.entries.lock().ok()?.get(name).cloned()
    }

    fn write(&self, name: String, bytes: Vec<u8>) -> Result<()> {
        if !name.starts_with(ITEMS)
            || self.room.try_update(Relaxed, Relaxed, |room| room.checked_sub(bytes.len())).is_ok()
        {
            self.entries.lock().expect("inserting does not panic").insert(name, bytes);
        }
        Ok(())
    }

    fn list(&self, folder: &str) -> BTreeSet<String> {
        let (entries, start) = (self.entries.lock().expect("inserting does not panic"), format!("{folder}/"));
        entries.keys().filter_map(|name| name.strip_prefix(&start)).map(String::from).collect()
    }
}

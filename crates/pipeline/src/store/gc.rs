//! Frees what no kept run needs.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{ErrorKind, Read};
use std::path::{Path, PathBuf};
use std::time::Duration;

use ocellus_artifact::{INDEX_SUFFIX, MAGIC, TEMPORARY};
use ocellus_core::{At, Digest, FileError, Result};
use serde::Serialize;
use walkdir::{DirEntry, WalkDir};

use super::journal::{self, Found};

/// While a run is going on, a temporary file that is younger may still be being written.
const ABANDONED_AFTER: Duration = Duration::from_secs(3600);

#[derive(Debug, Default, Serialize)]
pub struct Freed {
    pub files: usize,
    pub bytes: u64,
    pub kept_bytes: u64,
    /// The output folders of the runs whose entries stay.
    pub kept_runs: Vec<PathBuf>,
}

/// Deletes the entries that no run used whose output folder still exists, and nothing but entries.
pub fn collect_garbage(root: &Path, dry_run: bool) -> Result<Freed> {
    let mark = File::open(root.join(journal::MARK));
    (mark.is_ok() || Found::all(root).next().is_some())
        .ok_or_else(|| FileError::NotAStore { path: root.into() })?;
    // A run notes an entry before it writes it. So whatever is listed first is in the journals read after.
    let mut files: Vec<_> = WalkDir::new(root).max_depth(3).into_iter().flatten().filter(is_ours).collect();
    // If no run is going on, the temporary files that were there before belong to none.
    let is_idle = mark.is_ok_and(|mark| mark.try_lock().is_ok());
    files.retain(|file| is_idle || !is_temporary(file) || is_old(file));
    let (kept, gone): (Vec<_>, Vec<_>) = Found::all(root).partition(|journal| journal.out.exists());
    let needed: HashSet<_> =
        kept.iter().flat_map(|journal| &journal.entries).map(|name| root.join(name)).collect();

    let mut freed =
        Freed { kept_runs: kept.into_iter().map(|journal| journal.out).collect(), ..Freed::default() };
    freed.kept_runs.sort();
    freed.kept_runs.dedup();
    let mut doomed: Vec<_> = gone.into_iter().map(|journal| journal.path).collect();
    for file in files {
        let bytes = file.metadata().map_or(0, |metadata| metadata.len());
        if needed.contains(file.path()) {
            freed.kept_bytes += bytes;
        } else {
            freed.files += 1;
            freed.bytes += bytes;
            doomed.push(file.into_path());
        }
    }
    if !dry_run {
        // A run that has ended since may have put its temporary file in place.
        doomed.iter().try_for_each(|path| match fs::remove_file(path) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
            outcome => outcome.at(path.display()),
        })?;
    }
    Ok(freed)
}

/// An entry, by its name and its first bytes, or a temporary file.
fn is_ours(file: &DirEntry) -> bool {
    let is_named =
        Digest::from_hex(file.file_name().to_string_lossy().trim_end_matches(INDEX_SUFFIX)).is_some();
    let mut start = [0; MAGIC.len()];
    let mut is_enveloped = || {
        File::open(file.path()).and_then(|mut file| file.read_exact(&mut start)).is_ok() && start == *MAGIC
    };
    file.file_type().is_file() && (is_temporary(file) || is_named && is_enveloped())
}

fn is_temporary(file: &DirEntry) -> bool {
    file.file_name().to_string_lossy().starts_with(TEMPORARY)
}

fn is_old(file: &DirEntry) -> bool {
    let age = || file.metadata().ok()?.modified().ok()?.elapsed().ok();
    age().is_some_and(|age| age > ABANDONED_AFTER)
}

#[cfg(test)]
mod tests {
    use ocellus_core::Dataset;

    use super::*;
    use crate::Store;
    use ocellus_artifact::Cache;

    #[test]
    fn only_entries_of_runs_that_are_gone_or_superseded_are_freed() {
        let folder = tempfile::tempdir().unwrap();
        let root = folder.path().join("store");
        let run = |out: &str, key: &str, finishes: bool| {
            let store = Store::open_for_run(&root, &folder.path().join(out)).unwrap();
            <dyn Cache>::put(&store, Digest::of(key.as_bytes()), &Dataset::default()).unwrap();
            finishes.then(|| store.supersede_earlier_runs());
        };
        run("a", "superseded", true);
        run("a", "last good", true);
        run("a", "interrupted", false);
        run("b", "deleted", true);
        fs::remove_dir(folder.path().join("b")).unwrap();
        fs::write(root.join("dataset/notes.txt"), "mine").unwrap();

        let present = || {
            ["superseded", "last good", "interrupted", "deleted"]
                .map(|key| Store::read_only(&root).holds("dataset", Digest::of(key.as_bytes())))
        };
        assert_eq!(collect_garbage(&root, true).unwrap().files, 2);
        assert_eq!(present(), [true; 4]);
        collect_garbage(&root, false).unwrap();
        assert_eq!(present(), [false, true, true, false]);
        assert!(root.join("dataset/notes.txt").exists());
    }
}

//! The output folder, which changes only once a run has succeeded and never loses a file of the user's.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::path::{Path, PathBuf};

use ocellus_artifact::{OUTPUT_MANIFEST, PendingFile, write_atomically};
use ocellus_core::{At, Digest, Result};

use crate::record::{read_json, to_json};

const LOCK: &str = ".ocellus-lock";

/// What we wrote, with the hashes that tell our files from the user's.
type Manifest = BTreeMap<String, BTreeSet<String>>;

/// Files on their way into a folder.
pub struct Output {
    folder: PathBuf,
    pending: BTreeMap<String, (String, PendingFile)>,
}

impl Output {
    pub fn new(folder: &Path) -> Self {
        Self { folder: folder.to_owned(), pending: BTreeMap::new() }
    }

    /// Writes a file beside its place, so that a full disk shows before anything is replaced.
    pub fn add(&mut self, path: &str, bytes: &[u8]) -> Result<()> {
        let file = PendingFile::write(&self.folder.join(path), bytes)?;
        self.pending.insert(path.to_owned(), (Digest::of(bytes).to_string(), file));
        Ok(())
    }

    /// Puts every file in its place. With `tidy`, the models and figures of earlier runs go.
    pub fn commit(self, tidy: bool) -> Result<()> {
        let Self { folder, pending } = self;
        let lock = File::create(folder.join(LOCK)).at(folder.display())?;
        lock.lock().at(folder.display())?;

        let mut manifest: Manifest = read_json(&folder.join(OUTPUT_MANIFEST)).unwrap_or_default();
        for (path, (digest, _)) in &pending {
            manifest.entry(path.clone()).or_default().insert(digest.clone());
        }
        // Old and new content both count as ours until all is in place, in case the process dies halfway.
        write_atomically(&folder.join(OUTPUT_MANIFEST), &to_json(&manifest))?;

        if tidy {
            manifest.retain(|path, ours| {
                let stale = !pending.contains_key(path)
                    && is_generated(path)
                    && !is_foreign(&folder.join(path), ours);
                !(stale && fs::remove_file(folder.join(path)).is_ok())
            });
        }
        for (path, (digest, file)) in pending {
            if is_foreign(&folder.join(&path), &manifest[&path]) {
                move_aside(&folder.join(&path))?;
            }
            file.commit()?;
            manifest.insert(path, [digest].into());
        }
        write_atomically(&folder.join(OUTPUT_MANIFEST), &to_json(&manifest))
    }
}

fn is_generated(path: &str) -> bool {
    (path.starts_with("figures/") || path.ends_with(".ocellus"))
        && !path.contains("..")
        && Path::new(path).is_relative()
}

fn is_foreign(path: &Path, ours: &BTreeSet<String>) -> bool {
    path.exists() && !fs::read(path).is_ok_and(|bytes| ours.contains(&Digest::of(&bytes).to_string()))
}

fn move_aside(path: &Path) -> Result<()> {
    let names = (1u32..).map(|number| path.with_added_extension(format!("{number}.bak")));
    let aside = names.into_iter().find(|name| !name.exists()).expect("some number is free");
    tracing::warn!("{} is not as Ocellus left it, so it is kept as {}", path.display(), aside.display());
    fs::rename(path, aside).at(path.display())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_users_files_and_edits_survive_and_our_stale_ones_go() {
        let folder = tempfile::tempdir().unwrap();
        let at = |path: &str| folder.path().join(path);
        let write = |paths: &[&str], content: &str| {
            let mut output = Output::new(folder.path());
            paths.iter().for_each(|path| output.add(path, content.as_bytes()).unwrap());
            output
        };
        fs::write(at("report.md"), "my notes").unwrap();
        write(&["report.md", "figures/old.svg", "figures/edited.svg"], "first").commit(true).unwrap();
        fs::write(at("figures/edited.svg"), "my edit").unwrap();
        write(&["report.md"], "second").commit(true).unwrap();
        drop(write(&["report.md"], "failed"));

        let content = |path| fs::read_to_string(at(path)).unwrap_or_default();
        let paths =
            ["report.md", "report.md.1.bak", "report.md.2.bak", "figures/old.svg", "figures/edited.svg"];
        assert_eq!(paths.map(content), ["second", "my notes", "", "", "my edit"]);
    }
}

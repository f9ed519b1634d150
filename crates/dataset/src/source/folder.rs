//! Files on disk.

use std::collections::{HashMap, HashSet};
use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};

use itertools::Itertools;
use ocellus_artifact::{JOB, OUTPUT_MANIFEST};
use ocellus_core::{Error, Result};
use serde::de::IgnoredAny;
use walkdir::{DirEntry, WalkDir};

use super::limits::check_file_size;
use crate::names;

pub struct Folder {
    pub root: PathBuf,
    /// The files whose names are not Unicode, under their escaped names.
    misspelt: HashMap<String, PathBuf>,
}

impl Folder {
    /// The folder with its files and subfolders at any depth, junk apart.
    pub fn list(root: &Path) -> Result<(Self, Vec<String>)> {
        let mut folder = Self { root: root.to_owned(), misspelt: HashMap::new() };
        let mut files = Vec::new();
        let mut written = HashSet::new();
        let walk = WalkDir::new(root).follow_links(true).into_iter();
        for entry in walk.filter_entry(|entry| entry.depth() == 0 || is_users(entry)) {
            written.extend(
                entry.iter().filter(|entry| entry.file_type().is_dir()).flat_map(|it| written_in(it.path())),
            );
            match entry {
                Ok(entry) if written.contains(entry.path()) => {}
                Ok(entry) if entry.file_type().is_file() => files.push(folder.admit(entry.path())),
                Ok(entry) if entry.file_type().is_dir() && entry.depth() > 0 => {
                    files.push(folder.admit(entry.path()) + "/")
                }
                Ok(_) => {}
                Err(error) if error.loop_ancestor().is_some() => {}
                // A link to nothing is kept, to be reported among the unreadable pictures.
                Err(error) => match error.path().filter(|path| path.is_symlink() && !path.exists()) {
                    Some(link) => files.push(folder.admit(link)),
                    None => return Err(Error::new(error)),
                },
            }
        }
        Ok((folder, files))
    }

    /// The folder in which `file` lies, not listed.
    pub fn around(file: &Path) -> Self {
        let root = file.parent().unwrap_or(file).to_owned();
        let mut folder = Self { root, misspelt: HashMap::new() };
        folder.admit(file);
        folder
    }

    pub fn path(&self, file: &str) -> PathBuf {
        self.misspelt.get(file).cloned().unwrap_or_else(|| self.root.join(file))
    }

    pub fn read(&self, file: &str) -> Result<Vec<u8>> {
        let path = self.path(file);
        check_file_size(fs::metadata(&path).map_err(Error::new)?.len())?;
        fs::read(path).map_err(Error::new)
    }

    /// The relative name under which `path` can be read from now on.
    fn admit(&mut self, path: &Path) -> String {
        let relative = path.strip_prefix(&self.root).unwrap_or(path);
        let name = relative.iter().map(spell).join("/");
        if relative.to_str().is_none() {
            self.misspelt.insert(name.clone(), path.to_owned());
        }
        name
    }
}

/// Neither junk nor the folder of a run, as after `ocellus train .`.
fn is_users(entry: &DirEntry) -> bool {
    let is_output = || entry.file_type().is_dir() && (is_run(entry.path()) || holds_only_runs(entry.path()));
    !names::is_junk(&entry.file_name().to_string_lossy()) && !is_output()
}

/// A run may also have written into a folder of pictures.
fn is_run(folder: &Path) -> bool {
    let mut inside = WalkDir::new(folder).into_iter().flatten();
    let is_foreign = |entry: DirEntry| {
        names::is_picture(&entry.file_name().to_string_lossy())
            && !entry.path().starts_with(folder.join("figures"))
    };
    [OUTPUT_MANIFEST, JOB].iter().any(|mark| folder.join(mark).exists()) && !inside.any(is_foreign)
}

/// The files that a run wrote into this very folder, and its subfolders for them.
fn written_in(folder: &Path) -> Vec<PathBuf> {
    let manifest = fs::read(folder.join(OUTPUT_MANIFEST)).unwrap_or_default();
    let files: HashMap<PathBuf, IgnoredAny> = serde_json::from_slice(&manifest).unwrap_or_default();
    files.keys().flat_map(|file| file.ancestors()).map(|path| folder.join(path)).collect()
}

fn holds_only_runs(folder: &Path) -> bool {
    let mut inside = fs::read_dir(folder).into_iter().flatten().flatten().peekable();
    inside.peek().is_some() && inside.all(|entry| is_run(&entry.path()))
}

/// Bytes that are not Unicode become `%e9` and the like, so that different names stay different.
pub fn spell(name: &OsStr) -> String {
    let escaped = || name.as_encoded_bytes().escape_ascii().to_string().replace("\\x", "%");
    name.to_str().map_or_else(escaped, str::to_owned)
}

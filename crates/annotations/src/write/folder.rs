//! Writing into a folder that may hold people's work.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::fs;
use std::path::Path;

use ocellus_artifact::{is_unfit_for_names, write_atomically};
use ocellus_core::{Digest, FileError, Result};
use rayon::prelude::*;

use super::labelled::TextFile;

/// Holds the hash of each file as we wrote it.
const LEDGER: &str = ".ocellus-labels";
/// YOLO's tools take text files with these stems for lists of classes.
const RESERVED: [&str; 2] = ["classes", "labels"];

/// Stems that any file system takes and tells apart.
#[derive(Default)]
pub struct Stems {
    taken: HashSet<String>,
    /// The last number that was tried for each.
    numbers: HashMap<String, usize>,
}

impl Stems {
    /// The stem, with a number if the `folder` has it already.
    pub fn claim(&mut self, folder: &str, stem: &str) -> String {
        let fit = stem.replace(is_unfit_for_names, "_");
        let stem =
            Some(fit.trim_start_matches(['.', ' ']).trim()).filter(|stem| !stem.is_empty()).unwrap_or("_");
        let key = |stem: &str| format!("{folder}/{stem}").to_lowercase();
        let number =
            self.numbers.entry(key(stem)).or_insert(RESERVED.contains(&&*stem.to_lowercase()).into());
        loop {
            *number += 1;
            let claimed = if *number == 1 { stem.to_owned() } else { format!("{stem}~{number}") };
            if self.taken.insert(key(&claimed)) {
                return claimed;
            }
        }
    }
}

/// Whether the file is still to be written. One with another content is an error.
pub fn is_lacking(path: &Path, content: impl FnOnce() -> Result<Vec<u8>>) -> Result<bool> {
    if path.symlink_metadata().is_err() {
        return Ok(true);
    }
    (fs::read(path).ok() == Some(content()?)).ok_or_else(|| FileError::WouldReplace.at(path.display()))?;
    Ok(false)
}

/// Writes all of the files or none. It replaces only those that it wrote itself, and that nobody has changed.
pub fn write_over_own(folder: &Path, files: &[TextFile]) -> Result<()> {
    let hash = |bytes: &[u8]| Digest::of(bytes).to_string();
    let ledger = fs::read(folder.join(LEDGER)).unwrap_or_default();
    let mut ledger: BTreeMap<String, String> = serde_json::from_slice(&ledger).unwrap_or_default();
    for (name, text) in files {
        let path = folder.join(name);
        let is_own = |bytes: Vec<u8>| bytes == text.as_bytes() || ledger.get(name) == Some(&hash(&bytes));
        (path.symlink_metadata().is_err() || fs::read(&path).is_ok_and(is_own))
            .ok_or_else(|| FileError::HoldsLabels.at(path.display()))?;
    }
    // A person's file that happens to be what we would write stays theirs.
    let ours = files.iter().filter(|(name, _)| ledger.contains_key(name) || !folder.join(name).exists());
    let ours: Vec<_> = ours.collect();
    ours.par_iter().try_for_each(|(name, text)| write_atomically(&folder.join(name), text.as_bytes()))?;
    ledger.extend(ours.iter().map(|(name, text)| (name.clone(), hash(text.as_bytes()))));
    write_atomically(&folder.join(LEDGER), serde_json::json!(ledger).to_string().as_bytes())
}

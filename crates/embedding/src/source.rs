//! Where a network's files are: in a folder, or on Hugging Face and then in its usual cache.

use std::collections::btree_map::{BTreeMap, Entry};
use std::fmt;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use ocellus_core::{At, Digest, Error, NetworkError, Result};
use serde::de::DeserializeOwned;

const WEIGHTS: &str = "model.safetensors";

/// Gives the place on this machine of a file on the hub, from the model's name, its revision and the file's name.
pub type Fetch = fn(&str, &str, &str) -> Result<PathBuf>;

pub enum Source {
    Folder(PathBuf),
    Hub { model: String, revision: String, fetch: Fetch },
}

impl Source {
    /// Touches no network.
    pub fn new(model: &str, revision: &str, fetch: Option<Fetch>) -> Result<Self> {
        if Path::new(model).is_dir() {
            return Ok(Self::Folder(model.into()));
        }
        let is_on_hub = model.split_once('/').is_some_and(|(owner, name)| is_name(owner) && is_name(name));
        let fetch = fetch
            .filter(|_| is_on_hub)
            .ok_or_else(|| NetworkError::NotAName { model: model.into() }.under("model"))?;
        Error::require(revision.split('/').all(is_name), "revision", "a branch, a tag or a commit")?;
        Ok(Self::Hub { model: model.into(), revision: revision.into(), fetch })
    }

    pub fn json<T: DeserializeOwned>(&self, name: &str) -> Result<T> {
        let path = self.file(name)?;
        let text = fs::read_to_string(&path).at(path.display())?;
        serde_json::from_str(text.trim_start_matches('\u{feff}')).at(path.display())
    }

    pub fn weights(&self) -> Result<Vec<u8>> {
        let path = self.file(WEIGHTS)?;
        fs::read(&path).at(path.display())
    }

    /// The hash of [`weights`](Self::weights); an error if another is `wanted`.
    pub fn weights_hash(&self, wanted: Option<Digest>) -> Result<Digest> {
        let path = self.file(WEIGHTS)?;
        let found = self.hash(path.clone())?;
        let other =
            || NetworkError::OtherWeights { file: path.display().to_string(), found: found.to_string() };
        wanted.is_none_or(|wanted| wanted == found).ok_or_else(|| other().under("hash"))?;
        Ok(found)
    }

    /// The hub's files never change once cached, so each is hashed once.
    fn hash(&self, path: PathBuf) -> Result<Digest> {
        static HASHES: Mutex<BTreeMap<PathBuf, Digest>> = Mutex::new(BTreeMap::new());
        if matches!(self, Self::Folder(_)) {
            return hash(&path);
        }
        match HASHES.lock().unwrap_or_else(PoisonError::into_inner).entry(path) {
            Entry::Occupied(known) => Ok(*known.get()),
            Entry::Vacant(new) => hash(new.key()).map(|digest| *new.insert(digest)),
        }
    }

    fn file(&self, name: &str) -> Result<PathBuf> {
        match self {
            Self::Folder(folder) => Some(folder.join(name)).filter(|path| path.is_file()).ok_or_else(|| {
                NetworkError::MissingFile { folder: self.to_string(), file: name.into() }.into()
            }),
            Self::Hub { model, revision, fetch } => fetch(model, revision, name),
        }
    }
}

impl fmt::Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Folder(folder) => folder.display().fmt(f),
            Self::Hub { model, .. } => model.fmt(f),
        }
    }
}

fn hash(path: &Path) -> Result<Digest> {
    let hash = File::open(path).and_then(|file| Ok(blake3::Hasher::new().update_reader(file)?.finalize()));
    Ok(Digest(hash.at(path.display())?.into()))
}

/// Names go into addresses and into the cache's paths.
fn is_name(name: &str) -> bool {
    name.starts_with(|c: char| c.is_ascii_alphanumeric())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
}

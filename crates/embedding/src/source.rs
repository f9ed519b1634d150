//! Where a network's files are: in a folder, or on Hugging Face and then in its usual cache.

use std::collections::btree_map::{BTreeMap, Entry};
use std::fmt;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use ocellus_core::{At, Digest, Error, Result};
use serde::de::DeserializeOwned;

use crate::hub::{Hub, HubModel};

const WEIGHTS: &str = "model.safetensors";
const FILES: &str = "config.json, model.safetensors and, for DINOv2, preprocessor_config.json";

pub enum Source {
    Folder(PathBuf),
    Hub(HubModel),
}

impl Source {
    /// Touches no network.
    pub fn new(model: &str, revision: &str) -> Result<Self> {
        if Path::new(model).is_dir() {
            return Ok(Self::Folder(model.into()));
        }
        if !model.split_once('/').is_some_and(|(owner, name)| is_name(owner) && is_name(name)) {
            let cause = format!("`{model}` is neither a folder nor a name on Hugging Face");
            return Err(Error::setting("model", cause)
                .remedy(format!("give a name such as `facebook/dinov2-small`, or a folder with {FILES}")));
        }
        Error::require(revision.split('/').all(is_name), "revision", "a branch, a tag or a commit")?;
        Ok(Self::Hub(HubModel { name: model.to_owned(), revision: revision.to_owned() }))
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

    /// The hash of [`weights`](Self::weights). The hub's files never change once cached, so each is hashed once.
    pub fn weights_hash(&self) -> Result<Digest> {
        static HASHES: Mutex<BTreeMap<PathBuf, Digest>> = Mutex::new(BTreeMap::new());
        let path = self.file(WEIGHTS)?;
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
                Error::new(format!("{self} holds no {name}")).remedy(format!("the folder needs {FILES}"))
            }),
            Self::Hub(model) => Hub::from_environment().file(model, name).map_err(|error| {
                error.remedy(format!(
                    "check the name; without a network, copy {FILES} from https://huggingface.co/{self} \
                     into a folder, and name that folder as the model"
                ))
            }),
        }
    }
}

impl fmt::Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Folder(folder) => folder.display().fmt(f),
            Self::Hub(model) => model.name.fmt(f),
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

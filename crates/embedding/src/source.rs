//! Where a network's files are: in a folder, or on Hugging Face and then in its usual cache.

use std::io::IsTerminal;
use std::path::{Path, PathBuf};
use std::{env, fmt, fs};

use hf_hub::api::sync::ApiBuilder;
use hf_hub::{Cache, Repo, RepoType};
use ocellus_core::{At, Digest, Error, Result};
use serde::de::DeserializeOwned;

const WEIGHTS: &str = "model.safetensors";
const FILES: &str = "config.json, model.safetensors and, for DINOv2, preprocessor_config.json";

pub enum Source {
    Folder(PathBuf),
    Hub(Repo),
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
        Ok(Self::Hub(Repo::with_revision(model.to_owned(), RepoType::Model, revision.to_owned())))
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

    /// The hash, after the name of its algorithm. The hub's cache links to a file that is named by its SHA-256,
    /// so there the weights need not be read.
    pub fn weights_hash(&self) -> Result<String> {
        let blob = fs::read_link(self.file(WEIGHTS)?).ok().filter(|_| matches!(self, Self::Hub(_)));
        Ok(match blob.as_deref().and_then(Path::file_name) {
            Some(name) => format!("sha256:{}", name.display()),
            None => format!("blake3:{}", Digest::of(&self.weights()?)),
        })
    }

    fn file(&self, name: &str) -> Result<PathBuf> {
        match self {
            Self::Folder(folder) => Some(folder.join(name)).filter(|path| path.is_file()).ok_or_else(|| {
                Error::new(format!("{self} holds no {name}")).remedy(format!("the folder needs {FILES}"))
            }),
            Self::Hub(repo) => match cache().repo(repo.clone()).get(name) {
                Some(path) => Ok(path),
                None => download(repo, name).map_err(|error| {
                    Error::new(format!("cannot get {name} of {self} from Hugging Face: {}", error.cause)).remedy(format!(
                        "check the name; without a network, copy {FILES} from https://huggingface.co/{self} into a \
                         folder, and name that folder as the model"
                    ))
                }),
            },
        }
    }
}

impl fmt::Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Folder(folder) => folder.display().fmt(f),
            Self::Hub(repo) => repo.url().fmt(f),
        }
    }
}

/// Names go into addresses and into the cache's paths.
fn is_name(name: &str) -> bool {
    name.starts_with(|c: char| c.is_ascii_alphanumeric())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
}

// Of the variables that Hugging Face documents, its Rust client reads only HF_HOME and HF_ENDPOINT.
fn cache() -> Cache {
    variable("HF_HUB_CACHE").map_or_else(Cache::from_env, |folder| Cache::new(folder.into()))
}

fn download(repo: &Repo, name: &str) -> Result<PathBuf> {
    if variable("HF_HUB_OFFLINE")
        .is_some_and(|value| ["1", "on", "yes", "true"].contains(&&*value.to_lowercase()))
    {
        return Err(Error::new("it is not in the cache, and HF_HUB_OFFLINE is set"));
    }
    let mut client = ApiBuilder::from_env()
        .with_cache_dir(cache().path().clone())
        .with_progress(name == WEIGHTS && std::io::stderr().is_terminal());
    if let Some(token) = variable("HF_TOKEN") {
        client = client.with_token(Some(token));
    }
    client.build().and_then(|client| client.repo(repo.clone()).download(name)).map_err(Error::new)
}

fn variable(name: &str) -> Option<String> {
    env::var(name).ok().filter(|value| !value.is_empty())
}

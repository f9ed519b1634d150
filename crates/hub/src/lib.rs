//! Hugging Face, through the cache and the environment variables that its other clients use.
//!
//! `docs/downloads.md` states the behaviour.

mod cache;
mod client;
mod download;
mod environment;
mod failure;
mod hub;
mod metadata;
mod progress;
mod proxy;
mod retry;
#[cfg(test)]
mod tests;

use std::env;
use std::path::PathBuf;

use ocellus_core::{NetworkError, Result};

use crate::environment::Settings;

/// The place of a model's file in the cache. The network is used only if it is not there yet.
///
/// `revision` is a branch, a tag or a commit. A download of a megabyte or more is announced on standard error.
///
/// # Errors
///
/// Always [`NetworkError::Download`], and within about five seconds if the hub cannot be reached.
pub fn fetch(model: &str, revision: &str, file: &str) -> Result<PathBuf> {
    Settings::read(&|name| env::var_os(name), env::home_dir())
        .and_then(|settings| hub::fetch(&settings, model, revision, file))
        .map_err(|failure| {
            NetworkError::Download { model: model.into(), file: file.into(), detail: failure.detail }.into()
        })
}

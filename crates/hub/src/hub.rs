//! The steps from a file's name to its place in the cache.

use std::path::PathBuf;

use crate::cache::{Cache, is_commit};
use crate::client::Client;
use crate::download::download;
use crate::environment::Settings;
use crate::failure::{Failure, Kind, Result};
use crate::metadata::Metadata;
use crate::progress::Progress;

pub fn fetch(settings: &Settings, model: &str, revision: &str, file: &str) -> Result<PathBuf> {
    [model, revision, file].into_iter().try_for_each(validate)?;
    let cache = Cache::new(settings, model);
    let commit =
        if is_commit(revision) { Some(revision.to_ascii_lowercase()) } else { cache.commit_of(revision) };
    if let Some(path) =
        commit.as_ref().map(|commit| cache.snapshot(commit, file)).filter(|path| path.is_file())
    {
        return Ok(path);
    }
    if let Some(variable) = settings.offline {
        return Err(Failure::permanent(format!("{variable} is set")));
    }

    let client = Client::new(settings, model, file);
    // A branch stays at its cached commit, so that its files belong together, unless that commit lacks the file.
    let metadata = match Metadata::request(&client, commit.as_deref().unwrap_or(revision)) {
        Err(Failure { kind: Kind::NotFound, .. }) if commit.is_some() && !is_commit(revision) => {
            Metadata::request(&client, revision)
        }
        answer => answer,
    }?;
    let path = store(&client, &cache, &metadata, file, Progress::new(settings, model))?;
    if !is_commit(revision) {
        cache.set_commit_of(revision, &metadata.commit)?;
    }
    Ok(path)
}

/// Downloads the file, unless another commit or another process has already brought the same bytes.
fn store(
    client: &Client,
    cache: &Cache,
    metadata: &Metadata,
    file: &str,
    progress: Progress,
) -> Result<PathBuf> {
    let _lock = cache.lock(&metadata.etag, || progress.waiting())?;
    let path = cache.snapshot(&metadata.commit, file);
    if !path.is_file() {
        let blob = cache.blob(&metadata.etag);
        let is_new = !blob.is_file();
        if is_new {
            download(client, metadata, &blob, progress)?;
        }
        cache.link(&metadata.etag, &path, is_new)?;
    }
    Ok(path)
}

/// Names become paths, which must stay inside the cache.
fn validate(name: &str) -> Result<()> {
    let is_plain = |part: &str| !matches!(part, "" | "." | "..") && !part.contains(['\\', ':']);
    name.split('/').all(is_plain).ok_or_else(|| Failure::permanent(format!("`{name}` is not a valid name")))
}

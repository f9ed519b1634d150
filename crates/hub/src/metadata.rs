//! What the hub says of a file before it is downloaded.

use crate::cache::is_commit;
use crate::client::{Client, Response, header, number};
use crate::failure::{Failure, Kind, Result};
use crate::retry::Retries;

pub struct Metadata {
    pub commit: String,
    /// The blob's name: the SHA-256 of a large file, or Git's hash of a small one.
    pub etag: String,
    pub size: Option<u64>,
}

impl Metadata {
    pub fn request(client: &Client, revision: &str) -> Result<Self> {
        let mut retries = Retries::new(client);
        loop {
            match Self::attempt(client, revision) {
                Err(failure) => retries.pause(failure)?,
                metadata => return metadata,
            }
        }
    }

    pub fn sha256(&self) -> Option<&str> {
        Some(&*self.etag)
            .filter(|etag| etag.len() == 64 && etag.bytes().all(|digit| digit.is_ascii_hexdigit()))
    }

    fn attempt(client: &Client, revision: &str) -> Result<Self> {
        let commit_in = |response: &Response| header(response, "x-repo-commit").map(str::to_ascii_lowercase);
        let mut commit = None;
        // The redirect to a large file's storage describes the file. The storage's own ETag is another hash.
        let response = client.head(revision, |redirect| {
            commit = commit_in(redirect).or(commit.take());
            header(redirect, "x-linked-etag").is_some()
        })?;
        let commit = commit_in(&response).or(commit).filter(|commit| is_commit(commit)).ok_or_else(|| {
            Failure::permanent("the server names no commit; check HF_ENDPOINT and the proxy")
        })?;
        if is_commit(revision) && !commit.eq_ignore_ascii_case(revision) {
            return Err(Failure {
                kind: Kind::NotFound,
                detail: format!("the hub offers another commit, {commit}"),
            });
        }
        let length = number(&response, "content-length").filter(|_| response.status().is_success());
        Ok(Self {
            commit,
            etag: etag(&response).ok_or_else(|| Failure::permanent("the hub gives no usable ETag"))?,
            size: number(&response, "x-linked-size").or(length),
        })
    }
}

/// `None` unless it is safe as a file's name.
fn etag(response: &Response) -> Option<String> {
    let etag = header(response, "x-linked-etag").or_else(|| header(response, "etag"))?;
    let etag = etag.trim_start_matches("W/").trim_matches('"');
    let is_name = etag.starts_with(|c: char| c.is_ascii_alphanumeric())
        && etag.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c));
    is_name.then(|| etag.to_owned())
}

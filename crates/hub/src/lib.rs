//! Hugging Face, through the cache and the environment variables that its other clients use.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;
use std::{env, fs, io};

use hf_hub::{Cache, CacheRepo, Repo, RepoType};
use indicatif::{ProgressBar, ProgressStyle};
use ocellus_core::{At, Error, NetworkError, Result};
use tempfile::NamedTempFile;
use ureq::RequestBuilder;
use ureq::config::RedirectAuthHeaders;
use ureq::tls::{RootCerts, TlsConfig};
use ureq::typestate::WithoutBody;

const BAR: &str = "downloading {msg} {wide_bar} {bytes}/{total_bytes}, {eta} left";

/// The place of a model's file in the cache. The network is used only if it is not there yet.
pub fn fetch(model: &str, revision: &str, file: &str) -> Result<PathBuf> {
    Hub::from_environment().file(&HubModel { name: model, revision }, file)
}

struct Hub {
    endpoint: String,
    cache: Cache,
    token: Option<String>,
    offline: bool,
}

struct HubModel<'a> {
    name: &'a str,
    revision: &'a str,
}

impl Hub {
    fn from_environment() -> Self {
        let variable = |name| env::var(name).ok().filter(|value| !value.is_empty());
        let offline = variable("HF_HUB_OFFLINE").unwrap_or_default().to_lowercase();
        Self {
            endpoint: variable("HF_ENDPOINT").unwrap_or_else(|| "https://huggingface.co".to_owned()),
            cache: variable("HF_HUB_CACHE").map_or_else(Cache::from_env, |folder| Cache::new(folder.into())),
            token: variable("HF_TOKEN"),
            offline: ["1", "on", "yes", "true"].contains(&offline.as_str()),
        }
    }

    fn file(&self, model: &HubModel, name: &str) -> Result<PathBuf> {
        let (of, file) = (model.name.to_owned(), name.to_owned());
        let failed = |error: Error| NetworkError::Download { model: of, file, detail: error.cause };
        Ok(self.cached(model).get(name).map_or_else(|| self.download(model, name), Ok).map_err(failed)?)
    }

    fn cached(&self, model: &HubModel) -> CacheRepo {
        self.cache.repo(Repo::with_revision(model.name.into(), RepoType::Model, model.revision.into()))
    }

    fn download(&self, model: &HubModel, name: &str) -> Result<PathBuf> {
        if self.offline {
            return Err(Error::new("HF_HUB_OFFLINE is set"));
        }
        let revision = model.revision.replace('/', "%2F");
        let url = format!("{}/{}/resolve/{revision}/{name}", self.endpoint.trim_end_matches('/'), model.name);
        let commit = self.commit(&url)?;
        let cached = self.cached(model);
        let folder = cached.pointer_path(&commit);
        let body = self.configured(ureq::get(&url), 10).call().map_err(Error::new)?.into_body();
        store(body, &folder, name).and_then(|()| cached.create_ref(&commit)).at(folder.display())?;
        Ok(folder.join(name))
    }

    /// The hub names the commit in its own answer, before it redirects to wherever the bytes are.
    fn commit(&self, url: &str) -> Result<String> {
        let answer = self.configured(ureq::head(url), 0).call().map_err(Error::new)?;
        let commit = answer.headers().get("x-repo-commit").and_then(|header| header.to_str().ok());
        let commit = commit.filter(|it| !it.is_empty() && it.bytes().all(|digit| digit.is_ascii_hexdigit()));
        commit
            .map(str::to_owned)
            .ok_or_else(|| Error::new("the hub names no commit; the model may have been renamed"))
    }

    fn configured(
        &self,
        request: RequestBuilder<WithoutBody>,
        redirects: u32,
    ) -> RequestBuilder<WithoutBody> {
        #[allow(
            deprecated,
            reason = "its successor, aws-lc, is a large C build; ring lacks only post-quantum keys"
        )]
        let provider = rustls::crypto::ring::default_provider();
        let tls = TlsConfig::builder()
            .root_certs(RootCerts::PlatformVerifier)
            .unversioned_rustls_crypto_provider(Arc::new(provider));
        let request = match self.token.clone().or_else(|| Cache::from_env().token()) {
            Some(token) => request.header("Authorization", format!("Bearer {token}")),
            None => request,
        };
        request
            .config()
            .tls_config(tls.build())
            .max_redirects(redirects)
            .redirect_auth_headers(RedirectAuthHeaders::SameHost)
            .timeout_connect(Some(Duration::from_secs(15)))
            .timeout_recv_response(Some(Duration::from_secs(300)))
            .build()
    }
}

/// The file appears whole or not at all.
fn store(body: ureq::Body, folder: &Path, name: &str) -> io::Result<()> {
    let style = ProgressStyle::with_template(BAR).expect("the template is valid");
    let bar =
        ProgressBar::new(body.content_length().unwrap_or(0)).with_style(style).with_message(name.to_owned());
    fs::create_dir_all(folder)?;
    let mut file = NamedTempFile::new_in(folder)?;
    io::copy(&mut bar.wrap_read(body.into_reader()), &mut file)?;
    file.persist(folder.join(name))?;
    Ok(())
}

#[cfg(test)]
mod tests {
    use std::io::{BufRead, BufReader, Write};
    use std::net::TcpListener;

    use tempfile::TempDir;

    use super::*;

    const FOUND: &str = "302 Found\r\nx-repo-commit: abc123\r\nlocation: /bytes\r\ncontent-length: 0\r\n\r\n";

    /// A hub of our own, which gives these answers in turn and then closes.
    fn serving(answers: &'static [&str], cache: &TempDir) -> Hub {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let endpoint = format!("http://{}", listener.local_addr().unwrap());
        std::thread::spawn(move || {
            for answer in answers {
                let (mut stream, _) = listener.accept().unwrap();
                BufReader::new(&stream).lines().find(|line| line.as_ref().unwrap().is_empty());
                write!(stream, "HTTP/1.1 {}", answer.replacen("\r\n", "\r\nconnection: close\r\n", 1))
                    .unwrap();
            }
        });
        Hub {
            endpoint,
            cache: Cache::new(cache.path().into()),
            token: Some("test".to_owned()),
            offline: false,
        }
    }

    fn fetch(hub: &Hub) -> Result<PathBuf> {
        hub.file(&HubModel { name: "someone/net", revision: "main" }, "config.json")
    }

    #[test]
    fn a_file_is_downloaded_into_the_usual_layout_and_then_found_offline() {
        let cache = TempDir::new().unwrap();
        let hub = serving(&[FOUND, FOUND, "200 OK\r\ncontent-length: 2\r\n\r\n{}"], &cache);
        let path = fetch(&hub).unwrap();
        assert_eq!(path, cache.path().join("models--someone--net/snapshots/abc123/config.json"));
        assert_eq!(fs::read(&path).unwrap(), b"{}");
        assert_eq!(fetch(&Hub { offline: true, ..hub }).unwrap(), path);
    }

    #[test]
    fn a_download_that_breaks_off_is_not_cached() {
        let cache = TempDir::new().unwrap();
        let hub = serving(&[FOUND, "200 OK\r\ncontent-length: 9\r\n\r\n{"], &cache);
        assert!(fetch(&hub).unwrap_err().cause.starts_with("cannot download config.json of someone/net"));
        assert!(fetch(&Hub { offline: true, ..hub }).unwrap_err().cause.ends_with("HF_HUB_OFFLINE is set"));
    }

    #[test]
    fn a_commit_that_is_a_path_is_refused() {
        let cache = TempDir::new().unwrap();
        let hub = serving(&["200 OK\r\nx-repo-commit: ../..\r\ncontent-length: 0\r\n\r\n"], &cache);
        assert!(fetch(&hub).unwrap_err().cause.contains("names no commit"));
    }
}

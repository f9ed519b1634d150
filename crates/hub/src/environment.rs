//! The settings, from the variables that `huggingface_hub` reads.

use std::ffi::OsString;
use std::fs;
use std::path::PathBuf;
use std::time::Duration;

use crate::failure::{Failure, Result};
use crate::proxy::Proxies;

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(10);
const MAX_METADATA_TIMEOUT: Duration = Duration::from_mins(1);
/// As good as no limit, yet safe to add to an `Instant`.
const MAX_STALL_TIMEOUT: Duration = Duration::from_hours(24);

pub struct Settings {
    /// Without a final slash.
    pub endpoint: String,
    pub cache: PathBuf,
    pub token: Option<String>,
    /// The variable that forbids the network, if one does.
    pub offline: Option<&'static str>,
    pub symlinks: bool,
    pub progress_bar: bool,
    pub proxies: Proxies,
    pub timeouts: Timeouts,
    /// The pause before each retry; their number is the number of retries.
    pub pauses: Vec<Duration>,
}

pub struct Timeouts {
    /// For the name lookup, until the hub has answered once.
    pub first_lookup: Duration,
    /// For the connection and its TLS handshake, until the hub has answered once.
    pub first_connection: Duration,
    pub metadata: Duration,
    /// For the next bytes of a download.
    pub stall: Duration,
}

impl Settings {
    pub fn read(lookup: &dyn Fn(&str) -> Option<OsString>, home: Option<PathBuf>) -> Result<Self> {
        let env = Environment { lookup, home };
        let hf_home = env.hf_home();
        let in_hf_home = |name| hf_home.as_ref().map(|folder| folder.join(name));
        let cache =
            env.path("HF_HUB_CACHE").or_else(|| env.path("HUGGINGFACE_HUB_CACHE")).or(in_hf_home("hub"));
        let endpoint = env.text("HF_ENDPOINT").unwrap_or_else(|| "https://huggingface.co".into());
        Ok(Self {
            endpoint: endpoint.trim_end_matches('/').into(),
            cache: cache
                .ok_or_else(|| Failure::permanent("there is no home folder for the cache; set HF_HOME"))?,
            token: env.token(in_hf_home("token")),
            offline: ["HF_HUB_OFFLINE", "TRANSFORMERS_OFFLINE"]
                .into_iter()
                .find(|name| env.text(name).is_some())
                .filter(|name| env.flag(name)),
            symlinks: !env.flag("HF_HUB_DISABLE_SYMLINKS"),
            progress_bar: !env.flag("HF_HUB_DISABLE_PROGRESS_BARS"),
            proxies: Proxies::read(|name| env.text(name)),
            timeouts: Timeouts {
                first_lookup: Duration::from_secs(2),
                first_connection: Duration::from_secs(3),
                metadata: env.timeout("HF_HUB_ETAG_TIMEOUT", MAX_METADATA_TIMEOUT),
                stall: env.timeout("HF_HUB_DOWNLOAD_TIMEOUT", MAX_STALL_TIMEOUT),
            },
            pauses: [500, 1000, 2000, 4000, 8000].map(Duration::from_millis).into(),
        })
    }
}

/// An empty variable counts as unset.
struct Environment<'a> {
    lookup: &'a dyn Fn(&str) -> Option<OsString>,
    home: Option<PathBuf>,
}

impl Environment<'_> {
    fn hf_home(&self) -> Option<PathBuf> {
        let caches = self.path("XDG_CACHE_HOME").or_else(|| Some(self.home.as_ref()?.join(".cache")));
        self.path("HF_HOME").or_else(|| Some(caches?.join("huggingface")))
    }

    fn token(&self, default_path: Option<PathBuf>) -> Option<String> {
        if self.flag("HF_HUB_DISABLE_IMPLICIT_TOKEN") {
            return None;
        }
        let stored = || trimmed(&fs::read_to_string(self.path("HF_TOKEN_PATH").or(default_path)?).ok()?);
        self.text("HF_TOKEN").or_else(|| self.text("HUGGING_FACE_HUB_TOKEN")).or_else(stored)
    }

    fn text(&self, name: &str) -> Option<String> {
        trimmed((self.lookup)(name)?.to_str()?)
    }

    fn flag(&self, name: &str) -> bool {
        self.text(name).is_some_and(|value| matches!(&*value.to_lowercase(), "1" | "on" | "yes" | "true"))
    }

    /// Expands `~` and `$NAME`, which a Dockerfile or a service's unit leaves as they are.
    fn path(&self, name: &str) -> Option<PathBuf> {
        let value = (self.lookup)(name).filter(|value| !value.is_empty())?;
        let Some(text) = value.to_str() else { return Some(value.into()) };
        let home = || self.home.as_ref()?.to_str();
        Some(shellexpand::full_with_context_no_errors(text, home, |name| self.text(name)).as_ref().into())
    }

    fn timeout(&self, name: &str, most: Duration) -> Duration {
        let seconds =
            self.text(name).and_then(|text| text.parse().ok()).filter(|&seconds: &f64| seconds > 0.0);
        seconds.map_or(DEFAULT_TIMEOUT, |seconds| Duration::from_secs_f64(seconds.min(most.as_secs_f64())))
    }
}

fn trimmed(text: &str) -> Option<String> {
    Some(text.trim().to_owned()).filter(|text| !text.is_empty())
}

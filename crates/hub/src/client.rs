//! HTTP requests for one file: redirects, the token, timeouts, and what a status means.

use std::cell::Cell;
use std::sync::Arc;
use std::time::Duration;

use iri_string::types::{UriAbsoluteStr, UriReferenceStr};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use ureq::http::{self, Method, Uri};
use ureq::tls::{RootCerts, TlsConfig};
use ureq::{Agent, Body};

use crate::environment::Settings;
use crate::failure::{Failure, Kind, Result};

const MAX_REDIRECTS: usize = 10;
const SEGMENT: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');
const PATH: &AsciiSet = &SEGMENT.remove(b'/');

pub type Response = http::Response<Body>;

pub struct Client<'a> {
    pub settings: &'a Settings,
    model: &'a str,
    file: &'a str,
    agent: Agent,
    has_answer: Cell<bool>,
}

impl<'a> Client<'a> {
    pub fn new(settings: &'a Settings, model: &'a str, file: &'a str) -> Self {
        #[allow(
            deprecated,
            reason = "its successor, aws-lc, is a large C build; ring lacks only post-quantum keys"
        )]
        let provider = rustls::crypto::ring::default_provider();
        let tls = TlsConfig::builder()
            .root_certs(RootCerts::PlatformVerifier)
            .unversioned_rustls_crypto_provider(Arc::new(provider));
        let config = Agent::config_builder()
            .tls_config(tls.build())
            .user_agent(concat!("ocellus/", env!("CARGO_PKG_VERSION")))
            .accept_encoding("identity")
            .http_status_as_error(false)
            .max_redirects(0);
        Self { settings, model, file, agent: config.build().into(), has_answer: Cell::new(false) }
    }

    /// Whether the hub has answered at all. Until then, it may not exist, and failure has to be quick.
    pub fn has_answer(&self) -> bool {
        self.has_answer.get()
    }

    /// Follows redirects until one `suffices`.
    pub fn head(&self, revision: &str, suffices: impl FnMut(&Response) -> bool) -> Result<Response> {
        self.follow(&Method::HEAD, revision, 0, suffices)
    }

    /// Asks for the bytes from `offset` on. It starts at the hub each time, as signed URLs expire.
    pub fn get(&self, commit: &str, offset: u64) -> Result<Response> {
        self.follow(&Method::GET, commit, offset, |_| false)
    }

    fn follow(
        &self,
        method: &Method,
        revision: &str,
        offset: u64,
        mut suffices: impl FnMut(&Response) -> bool,
    ) -> Result<Response> {
        let hub = self.url(revision)?;
        let mut url = hub.clone();
        for _ in 0..=MAX_REDIRECTS {
            let token = self.settings.token.as_deref().filter(|_| origin(&url) == origin(&hub));
            let response = self.send(method, &url, token, offset)?;
            if !response.status().is_redirection() || suffices(&response) {
                return refusal(&response, offset).map_or(Ok(response), Err);
            }
            url = header(&response, "location")
                .and_then(|location| join(&url, location))
                .ok_or_else(|| Failure::permanent("the hub redirects to no valid address"))?;
        }
        Err(Failure::permanent("the hub redirects too many times"))
    }

    fn url(&self, revision: &str) -> Result<Uri> {
        let [model, file] = [self.model, self.file].map(|name| utf8_percent_encode(name, PATH));
        let revision = utf8_percent_encode(revision, SEGMENT);
        let url = format!("{}/{model}/resolve/{revision}/{file}", self.settings.endpoint);
        web_url(&url).ok_or_else(|| Failure::permanent("HF_ENDPOINT is not an http:// or https:// URL"))
    }

    fn send(&self, method: &Method, url: &Uri, token: Option<&str>, offset: u64) -> Result<Response> {
        let mut request = if method == Method::HEAD { self.agent.head(url) } else { self.agent.get(url) };
        if let Some(token) = token {
            request = request.header("authorization", format!("Bearer {token}"));
        }
        if offset > 0 {
            request = request.header("range", format!("bytes={offset}-"));
        }
        let proxy = self.settings.proxies.choose(url)?;
        let via = proxy.as_ref().map(|proxy| format!(" through the proxy {}", proxy.host()));
        let peer = format!("{}{}", url.host().unwrap_or_default(), via.unwrap_or_default());

        let timeouts = &self.settings.timeouts;
        let wait = if method == Method::HEAD { timeouts.metadata } else { timeouts.stall };
        let unless_first = |first: Duration| Some(if self.has_answer() { wait.max(first) } else { first });
        let config = request
            .config()
            .proxy(proxy)
            .timeout_resolve(unless_first(timeouts.first_lookup))
            .timeout_connect(unless_first(timeouts.first_connection))
            .timeout_send_request(Some(wait))
            .timeout_recv_response(Some(wait))
            .timeout_per_read(Some(wait));
        let response = config.build().call().map_err(|error| Failure::transport(&peer, error))?;
        self.has_answer.set(true);
        Ok(response)
    }
}

pub fn header<'a>(response: &'a Response, name: &str) -> Option<&'a str> {
    response.headers().get(name)?.to_str().ok()
}

pub fn number(response: &Response, name: &str) -> Option<u64> {
    header(response, name)?.parse().ok()
}

fn web_url(text: &str) -> Option<Uri> {
    text.parse().ok().filter(|url: &Uri| matches!(url.scheme_str(), Some("http" | "https")))
}

fn join(base: &Uri, location: &str) -> Option<Uri> {
    web_url(location).or_else(|| {
        let base = base.to_string();
        let joined = UriReferenceStr::new(location).ok()?.resolve_against(UriAbsoluteStr::new(&base).ok()?);
        web_url(&joined.to_string())
    })
}

fn origin(url: &Uri) -> (bool, Option<String>, u16) {
    let is_secure = url.scheme_str() == Some("https");
    (is_secure, url.host().map(str::to_lowercase), url.port_u16().unwrap_or(if is_secure { 443 } else { 80 }))
}

/// The failure that a status stands for, if any.
fn refusal(response: &Response, offset: u64) -> Option<Failure> {
    let status = response.status();
    let answers = format!("the hub answers {status}");
    let (kind, detail) = match (status.as_u16(), header(response, "x-error-code")) {
        (200..=399, _) => return None,
        // The download starts again.
        (416, _) if offset > 0 => return None,
        (408 | 429 | 500.., _) => (Kind::Busy(requested_pause(response)), answers),
        (_, Some("GatedRepo")) => {
            (Kind::Permanent, "the model is gated; accept its terms and set HF_TOKEN".into())
        }
        (_, Some("RevisionNotFound")) => (Kind::NotFound, "the model has no such revision".into()),
        (_, Some("EntryNotFound")) => (Kind::NotFound, "the model has no such file".into()),
        (401, _) | (_, Some("RepoNotFound")) => {
            (Kind::Permanent, "there is no such model, or it needs a valid HF_TOKEN".into())
        }
        (404, _) => (Kind::NotFound, answers),
        _ => {
            let message = header(response, "x-error-message").map(|message| format!(" ({message})"));
            (Kind::Permanent, answers + &message.unwrap_or_default())
        }
    };
    Some(Failure { kind, detail })
}

/// From `Retry-After`, or from the hub's `RateLimit: "resolvers";r=0;t=55` when no requests remain.
fn requested_pause(response: &Response) -> Option<Duration> {
    let until_reset = || {
        let limit = header(response, "ratelimit")?;
        let field = |name| limit.split(';').find_map(|field| field.trim().strip_prefix(name)?.parse().ok());
        field("t=").filter(|_| field("r=") == Some(0))
    };
    number(response, "retry-after").or_else(until_reset).map(Duration::from_secs)
}

//! Which proxy serves a URL.
//!
//! `ureq`'s own choice differs from that of curl and Python: it puts `ALL_PROXY` first, ignores the URL's scheme,
//! and does not extend a name in `NO_PROXY` to its subdomains.

use ureq::Proxy;
use ureq::http::Uri;

use crate::failure::{Failure, Result};

pub struct Proxies {
    http: Option<String>,
    https: Option<String>,
    /// The entries of `NO_PROXY`, in lower case.
    exempt: Vec<String>,
}

impl Proxies {
    pub fn read(variable: impl Fn(&str) -> Option<String>) -> Self {
        let either_case = |name: &str| variable(name).or_else(|| variable(&name.to_uppercase()));
        let proxy = |name| either_case(name).or_else(|| either_case("all_proxy"));
        let exempt = either_case("no_proxy").unwrap_or_default();
        Self {
            http: proxy("http_proxy"),
            https: proxy("https_proxy"),
            exempt: exempt.split(',').map(|entry| entry.trim().to_lowercase()).collect(),
        }
    }

    pub fn choose(&self, url: &Uri) -> Result<Option<Proxy>> {
        let address = if url.scheme_str() == Some("https") { &self.https } else { &self.http };
        let Some(address) = address.as_ref().filter(|_| !self.is_exempt(url)) else { return Ok(None) };
        // As in Python, the proxy looks names up: behind one there is often no DNS.
        let address = address.replacen("socks5://", "socks5h://", 1);
        Proxy::new(&address)
            .map(Some)
            .map_err(|_| Failure::permanent("the proxy's address is not a valid URL"))
    }

    fn is_exempt(&self, url: &Uri) -> bool {
        let host = format!(".{}", url.host().unwrap_or_default().trim_matches(['[', ']']).to_lowercase());
        let with_port = url.port().map(|port| format!("{host}:{port}")).unwrap_or_default();
        self.exempt.iter().filter(|entry| !entry.is_empty()).any(|entry| {
            let suffix = format!(".{}", entry.trim_start_matches(['*', '.']));
            entry == "*" || host.ends_with(&suffix) || with_port.ends_with(&suffix)
        })
    }
}

use tempfile::TempDir;

use super::mock::{Mock, User, settings, write};

#[test]
fn the_most_specific_variable_places_the_cache() {
    let home = TempDir::new().unwrap();
    let mut variables = vec![("PROJECT", "birds")];
    assert_eq!(settings(&[("HF_HOME", "")], &home).cache, home.path().join(".cache/huggingface/hub"));
    for (name, value, cache) in [
        ("XDG_CACHE_HOME", "~/xdg", "xdg/huggingface/hub"),
        ("HF_HOME", "~/hf", "hf/hub"),
        ("HUGGINGFACE_HUB_CACHE", "~/old", "old"),
        ("HF_HUB_CACHE", "~/$PROJECT/models", "birds/models"),
    ] {
        variables.push((name, value));
        assert_eq!(settings(&variables, &home).cache, home.path().join(cache));
    }
}

#[test]
fn the_token_comes_from_a_variable_or_else_from_a_file() {
    let home = TempDir::new().unwrap();
    write(home.path().join("hf/token"), "stored\n");
    write(home.path().join("other"), "other\r\n");
    let mut variables = Vec::new();
    for (name, value, token) in [
        ("HF_HOME", "~/hf", Some("stored")),
        ("HF_TOKEN_PATH", "~/other", Some("other")),
        ("HUGGING_FACE_HUB_TOKEN", "old", Some("old")),
        ("HF_TOKEN", " new\n", Some("new")),
        ("HF_HUB_DISABLE_IMPLICIT_TOKEN", "Yes", None),
    ] {
        variables.push((name, value));
        assert_eq!(settings(&variables, &home).token.as_deref(), token);
    }
}

#[test]
fn hf_hub_offline_overrides_transformers_offline() {
    let offline =
        |value| User::with(&[("HF_HUB_OFFLINE", value), ("TRANSFORMERS_OFFLINE", "1")]).settings.offline;
    assert_eq!(["TRUE", "", "0"].map(offline), [Some("HF_HUB_OFFLINE"), Some("TRANSFORMERS_OFFLINE"), None]);
}

#[test]
fn any_timeout_is_usable() {
    let hub = Mock::healthy();
    for (values, seconds) in [
        (&["", "0", "-1", "soon", "NaN"][..], [10, 10]),
        (&["300"], [60, 300]),
        (&["1500000000", "99999999999999999999999", "inf"], [60, 86_400]),
    ] {
        for value in values {
            let user = User::with(&[
                ("HF_ENDPOINT", &hub.url),
                ("HF_HUB_ETAG_TIMEOUT", value),
                ("HF_HUB_DOWNLOAD_TIMEOUT", value),
            ]);
            let timeouts = &user.settings.timeouts;
            assert_eq!([timeouts.metadata.as_secs(), timeouts.stall.as_secs()], seconds);
            user.gets_the_file();
        }
    }
}

#[test]
fn the_proxy_is_chosen_by_scheme_and_host() {
    let user = User::with(&[
        ("ALL_PROXY", "socks5://all"),
        ("HTTPS_PROXY", "http://upper"),
        ("https_proxy", "lower:3128"),
        ("NO_PROXY", "Near.test, .inner.test,port.test:81,::1,"),
    ]);
    for (url, host) in [
        ("https://hub.test", Some("lower")),
        ("http://hub.test", Some("all")),
        ("https://near.test", None),
        ("https://cdn.near.test", None),
        ("https://notnear.test", Some("lower")),
        ("https://a.inner.test", None),
        ("http://port.test:81", None),
        ("http://port.test:82", Some("all")),
        ("http://[::1]:80", None),
    ] {
        let proxy = user.settings.proxies.choose(&url.parse().unwrap()).unwrap();
        assert_eq!(proxy.as_ref().map(ureq::Proxy::host), host, "{url}");
    }
}

#[test]
fn a_malformed_address_is_named() {
    assert_eq!(
        User::with(&[("HF_ENDPOINT", "mirror")]).fails(),
        "HF_ENDPOINT is not an http:// or https:// URL"
    );
    let user = User::with(&[("HF_ENDPOINT", &Mock::healthy().url), ("ALL_PROXY", "not a proxy")]);
    assert_eq!(user.fails(), "the proxy's address is not a valid URL");
}

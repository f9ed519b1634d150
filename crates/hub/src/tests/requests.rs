use std::io;
use std::net::{TcpListener, TcpStream};

use super::mock::{BRIEF, BYTES, COMMIT, Mock, Reply, User, etag};
use crate::failure::{Failure, Kind};

#[test]
fn busy_servers_and_broken_connections_are_retried() {
    for failure in [|| Reply::status(429).with("retry-after", 0), || Reply::status(502), Reply::hang_up] {
        let hub =
            Mock::new(move |request| if request.turn < 2 { failure() } else { Reply::file(request, BYTES) });
        User::of(&hub).gets_the_file();
        assert_eq!(hub.requests().len(), 6);
    }
}

#[test]
fn retries_end() {
    let hub = Mock::new(|_| Reply::status(500));
    assert_eq!(User::of(&hub).fails(), "the hub answers 500 Internal Server Error");
    assert_eq!(hub.requests().len(), 4);
}

#[test]
fn a_refusal_is_explained_and_not_retried() {
    for (status, name, value, detail) in [
        (401, "x-error-code", "RepoNotFound", "there is no such model, or it needs a valid HF_TOKEN"),
        (401, "x-error-code", "GatedRepo", "the model is gated; accept its terms and set HF_TOKEN"),
        (404, "x-error-code", "EntryNotFound", "the model has no such file"),
        (404, "x-error-code", "RevisionNotFound", "the model has no such revision"),
        (403, "x-error-message", "Disabled", "the hub answers 403 Forbidden (Disabled)"),
        (429, "retry-after", "900", "the hub answers 429 Too Many Requests; try again in 900 s"),
        (429, "ratelimit", "\"api\";r=0;t=99", "the hub answers 429 Too Many Requests; try again in 99 s"),
    ] {
        let hub = Mock::new(move |_| Reply::status(status).with(name, value));
        assert_eq!(User::of(&hub).fails(), detail);
        assert_eq!(hub.requests().len(), 1);
    }
}

#[test]
fn a_refused_connection_is_not_retried() {
    // The client's end of a connection keeps a port to itself without listening on it.
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let closed = TcpStream::connect(listener.local_addr().unwrap()).unwrap();
    let mut user = User::with(&[("HF_ENDPOINT", &format!("http://{}", closed.local_addr().unwrap()))]);
    user.settings.pauses = vec![std::time::Duration::from_hours(1)];
    assert_eq!(user.fails(), "cannot reach 127.0.0.1 (connection refused)");
}

#[test]
fn a_connection_that_is_never_completed_is_not_retried() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let mut user = User::with(&[("HF_ENDPOINT", &format!("https://{}", listener.local_addr().unwrap()))]);
    user.settings.timeouts.first_connection = BRIEF;
    assert_eq!(user.fails(), "127.0.0.1 does not answer");
    listener.set_nonblocking(true).unwrap();
    assert!(listener.incoming().map_while(Result::ok).count() <= 1);
}

#[test]
fn a_silent_hub_is_waited_for_once() {
    let hub = Mock::new(|_| Reply::hang_up().stall());
    let mut user = User::of(&hub);
    user.settings.timeouts.metadata = BRIEF;
    assert_eq!(user.fails(), "127.0.0.1 does not answer");
    assert!(hub.requests().len() <= 1);
}

#[test]
fn a_failed_lookup_counts_as_no_hub() {
    let error = io::Error::other("failed to lookup address information: Name or service not known");
    let failure = Failure::transport("hub.test", error.into());
    assert_eq!(failure.kind, Kind::Unreachable);
    assert_eq!(failure.detail, "cannot reach hub.test (its name does not resolve)");
}

#[test]
fn a_renamed_model_is_followed_with_the_token() {
    for prefix in ["", "../../../.."] {
        let hub = Mock::new(move |request| match request.path.strip_prefix("/someone/") {
            Some(rest) => Reply::redirect(format!("{prefix}/renamed/{rest}")),
            None => Reply::file(request, BYTES),
        });
        User::with(&[("HF_ENDPOINT", &hub.url), ("HF_TOKEN", "secret")]).gets_the_file();
        assert_eq!(hub.requests()[1].path, "/renamed/net/resolve/main/weights");
        assert!(
            hub.requests().iter().all(|request| request.authorization.as_deref() == Some("Bearer secret"))
        );
    }
}

#[test]
fn storage_gets_the_range_but_not_the_token() {
    let storage =
        Mock::new(|request| Reply::file(request, BYTES).with("etag", etag(b"another hash")).cut(20));
    let location = format!("{}/bytes?signature=1", storage.url);
    let hub = Mock::new(move |_| {
        let redirect = Reply::redirect(&location).with("x-repo-commit", COMMIT);
        redirect.with("x-linked-etag", etag(BYTES)).with("x-linked-size", BYTES.len())
    });
    User::with(&[("HF_ENDPOINT", &hub.url), ("HF_TOKEN", "secret")]).gets_the_file();
    assert_eq!(storage.offsets(), [0, 20]);
    assert!(storage.requests().iter().all(|request| request.is_get && request.authorization.is_none()));
}

#[test]
fn a_mirror_may_redirect_to_another_hub_which_gets_no_token() {
    let hub = Mock::healthy();
    let url = hub.url.clone();
    let mirror = Mock::new(move |request| Reply::redirect(format!("{url}{}", request.path)));
    User::with(&[("HF_ENDPOINT", &mirror.url), ("HF_TOKEN", "secret")]).gets_the_file();
    assert!(hub.requests().iter().all(|request| request.authorization.is_none()));
}

#[test]
fn a_loop_of_redirects_ends() {
    let hub = Mock::new(|request| Reply::redirect(&request.path));
    assert_eq!(User::of(&hub).fails(), "the hub redirects too many times");
}

#[test]
fn names_are_escaped() {
    let hub = Mock::healthy();
    User::of(&hub).fetch("refs/pr/1", "a b/c#.json").unwrap();
    assert_eq!(hub.requests()[0].path, "/someone/net/resolve/refs%2Fpr%2F1/a%20b/c%23.json");
}

#[test]
fn a_socks_proxy_is_used_and_looks_the_name_up() {
    let (hub, proxy) = (Mock::healthy(), Mock::healthy());
    let (endpoint, socks) = (hub.url.replace("127.0.0.1", "localhost"), proxy.url.replace("http", "socks5"));
    User::with(&[("HF_ENDPOINT", &endpoint), ("ALL_PROXY", &socks)]).gets_the_file();
    assert_eq!(proxy.requests()[1].socks_host.as_deref(), Some("localhost"));
    assert!(hub.requests().is_empty());

    User::with(&[("HF_ENDPOINT", &hub.url), ("ALL_PROXY", &socks), ("NO_PROXY", "127.0.0.1")])
        .gets_the_file();
    assert_eq!([hub.requests().len(), proxy.requests().len()], [2, 2]);
}

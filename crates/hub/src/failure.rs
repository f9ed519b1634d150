//! Why a step failed, and whether to try it again.

use std::io;
use std::path::Path;
use std::time::Duration;

pub type Result<T> = std::result::Result<T, Failure>;

#[derive(Debug)]
pub struct Failure {
    pub kind: Kind,
    /// What the user reads. It holds no URL, as those can carry a signature or a password.
    pub detail: String,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Permanent,
    /// The hub has no such file at the revision that was asked for.
    NotFound,
    /// No address, no connection, or no answer in time.
    Unreachable,
    /// A connection ended early.
    Broken,
    /// The server is overloaded, and may have said how long to wait.
    Busy(Option<Duration>),
}

impl Failure {
    pub fn permanent(detail: impl Into<String>) -> Self {
        Self { kind: Kind::Permanent, detail: detail.into() }
    }

    pub fn broken(detail: impl Into<String>) -> Self {
        Self { kind: Kind::Broken, detail: detail.into() }
    }

    /// For `map_err`: a failure of the file system at `path`.
    pub fn at(path: &Path) -> impl Fn(io::Error) -> Self {
        move |error| Self::permanent(format!("{}: {error}", path.display()))
    }

    /// A failure to exchange bytes with `peer`.
    pub fn transport(peer: &str, error: ureq::Error) -> Self {
        use io::ErrorKind::{BrokenPipe, ConnectionAborted, ConnectionReset, InvalidData, UnexpectedEof};

        let unreachable = |why: &str| (Kind::Unreachable, format!("cannot reach {peer} ({why})"));
        let (kind, detail) = match error {
            ureq::Error::Timeout(_) => (Kind::Unreachable, format!("{peer} does not answer")),
            ureq::Error::HostNotFound => unreachable("its name does not resolve"),
            ureq::Error::Io(error) => match error.kind() {
                BrokenPipe | ConnectionAborted | ConnectionReset | UnexpectedEof => {
                    (Kind::Broken, format!("the connection to {peer} broke"))
                }
                InvalidData => (Kind::Permanent, format!("no secure connection to {peer} ({error})")),
                // The standard library has no error kind for a failed lookup.
                _ if error.to_string().starts_with("failed to lookup") => {
                    unreachable("its name does not resolve")
                }
                _ if error.raw_os_error().is_some() => unreachable(&error.kind().to_string()),
                _ => unreachable(&error.to_string()),
            },
            ureq::Error::ConnectionFailed | ureq::Error::ConnectProxyFailed(_) => {
                unreachable(&error.to_string())
            }
            ureq::Error::Protocol(_) => (Kind::Broken, format!("{peer} sends a malformed answer")),
            _ => (Kind::Permanent, format!("cannot use {peer} ({error})")),
        };
        Self { kind, detail }
    }
}

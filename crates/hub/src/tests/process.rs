//! The public function in a child process, which has its own environment, umask and standard error.
#![cfg(unix)]

use std::io::{self, BufRead, BufReader};
use std::os::unix::fs::PermissionsExt;
use std::process::{Command, Stdio};
use std::{env, fs};

use ocellus_core::{ErrorKind, NetworkError};

use super::mock::{BYTES, MODEL, Mock, Reply, User, etag};
use crate::cache::Cache;

#[test]
#[ignore = "the other tests here run it as their child process"]
fn child() {
    let Ok(detail) = env::var("EXPECTED_FAILURE") else { return };
    let failure = crate::fetch(MODEL, "main", "weights").err().map(|error| *error.kind);
    let expected = (!detail.is_empty()).then(|| NetworkError::Download {
        model: MODEL.into(),
        file: "weights".into(),
        detail,
    });
    assert_eq!(failure, expected.map(ErrorKind::Network));
}

fn command(user: &User) -> Command {
    let mut command = Command::new("/bin/sh");
    command
        .args(["-c", "umask 002 && exec \"$0\" --ignored --exact tests::process::child"])
        .arg(env::current_exe().unwrap())
        .env_clear()
        .env("HOME", user.home.path())
        .env("HF_ENDPOINT", &user.settings.endpoint)
        .env("EXPECTED_FAILURE", "")
        .stdout(Stdio::null());
    command
}

#[track_caller]
fn stderr(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert!(output.status.success());
    String::from_utf8(output.stderr).unwrap()
}

fn large() -> Mock {
    Mock::new(|request| Reply::file(request, &vec![7; 1_600_000]).cut(1_000_000))
}

#[test]
fn only_a_large_download_is_announced_and_only_once() {
    let user = User::of(&large());
    let cache = user.settings.cache.display();
    let line = format!("Downloading someone/net (2 MB) from Hugging Face into {cache}. This happens once.\n");
    assert_eq!(stderr(&mut command(&user)), line);
    assert_eq!(stderr(&mut command(&user)), "");
    assert_eq!(stderr(&mut command(&User::of(&Mock::healthy()))), "");
}

#[test]
fn a_closed_standard_error_does_no_harm() {
    let (_, writer) = io::pipe().unwrap();
    assert!(command(&User::of(&large())).stderr(writer).status().unwrap().success());
}

#[test]
fn a_failure_is_a_download_error() {
    let user = User::of(&Mock::healthy());
    stderr(command(&user).env("HF_HUB_OFFLINE", "1").env("EXPECTED_FAILURE", "HF_HUB_OFFLINE is set"));
}

#[test]
fn files_follow_the_umask() {
    let user = User::of(&Mock::healthy());
    stderr(&mut command(&user));
    let mode = |path| fs::metadata(path).unwrap().permissions().mode() & 0o777;
    assert_eq!([user.blob(), user.path("refs/main"), user.path("blobs")].map(mode), [0o664, 0o664, 0o775]);
}

#[test]
fn processes_wait_for_the_lock_and_download_once() {
    let hub = Mock::healthy();
    let user = User::of(&hub);
    let lock = Cache::new(&user.settings, MODEL).lock(&etag(BYTES), || ()).unwrap();
    let mut children = [(); 2].map(|()| command(&user).stderr(Stdio::piped()).spawn().unwrap());
    for child in &mut children {
        let line = BufReader::new(child.stderr.take().unwrap()).lines().next().unwrap().unwrap();
        assert_eq!(line, "Waiting for another download of someone/net to finish.");
    }
    assert!(hub.offsets().is_empty());
    drop(lock);
    assert!(children.iter_mut().all(|child| child.wait().unwrap().success()));
    assert_eq!(hub.offsets(), [0]);
    user.gets_the_file();
}

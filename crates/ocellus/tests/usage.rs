//! The command line's usage. Having this test also makes Cargo build the program for the ones in `tests/`.

use std::process::Command;

#[test]
fn the_exit_status_tells_done_from_failed_from_misused() {
    let status = |words: &[&str]| {
        Command::new(env!("CARGO_BIN_EXE_ocellus")).args(words).output().unwrap().status.code()
    };
    assert_eq!(status(&["completions", "bash"]), Some(0));
    assert_eq!(status(&["inspect", "no-such-file"]), Some(1));
    assert_eq!(status(&["predict"]), Some(2));
    assert_eq!(status(&["run", "pipeline.toml", "--threads", "0"]), Some(2));
}

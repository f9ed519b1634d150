//! Runs pipelines and the project's chores.

mod tidy;

use std::process::{Command, ExitCode, Stdio};

use anyhow::{Context, Result};
use cargo_metadata::Message;

const USAGE: &str = "\
cargo xtask run FILE [OPTION]…   run a pipeline, as `ocellus run` does, built with optimisation
cargo xtask test [FILTER]        run the tests, and `tidy`
cargo xtask tidy                 check the layers of crates, and that no modules form a cycle
cargo xtask verify [CHECK]…      compare results on real data with the peers'; --help lists the checks
cargo xtask bench [JOB]…         time Ocellus beside its peers; --help lists the jobs";

fn main() -> Result<ExitCode> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let (task, rest) = arguments.split_first().map_or(("", &[][..]), |(task, rest)| (task, rest));
    match task {
        "run" => cargo("run --release --package ocellus --", &arguments),
        "test" => tidy::check().and_then(|()| cargo("test --workspace", rest)),
        "tidy" => tidy::check().map(|()| ExitCode::SUCCESS),
        "verify" | "bench" => {
            let program = format!("--program={}", build_program()?);
            cargo("run --quiet --release --package ocellus-bench --", &[&[program], &arguments[..]].concat())
        }
        _ => {
            eprintln!("{USAGE}");
            Ok(ExitCode::from(2))
        }
    }
}

/// Builds `ocellus` with optimisation, and gives the path that Cargo reports for it.
fn build_program() -> Result<String> {
    let words = "build --release --package ocellus --message-format json-render-diagnostics";
    let output = command(words).stderr(Stdio::inherit()).output()?;
    let program = Message::parse_stream(&output.stdout[..]).find_map(|message| match message {
        Ok(Message::CompilerArtifact(artifact)) => artifact.executable,
        _ => None,
    });
    Ok(program.context("the program does not build")?.into())
}

/// Passes on the exit status, which tells a failed run from a wrong usage.
fn cargo(words: &str, arguments: &[String]) -> Result<ExitCode> {
    let status = command(words).args(arguments).status()?;
    Ok(ExitCode::from(status.code().and_then(|code| u8::try_from(code).ok()).unwrap_or(1)))
}

/// Without the variables that `cargo run` sets for this program: build scripts watch them, and would run again.
fn command(words: &str) -> Command {
    let mut command = Command::new(env!("CARGO"));
    for (name, _) in std::env::vars_os() {
        if ["CARGO_PKG_", "CARGO_MANIFEST_"].iter().any(|start| name.to_string_lossy().starts_with(start)) {
            command.env_remove(name);
        }
    }
    command.args(words.split(' '));
    command
}

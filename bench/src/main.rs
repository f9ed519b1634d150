//! Measures Ocellus on real data, beside its peers: `cargo xtask bench` and `cargo xtask verify`.

mod examples;
mod figure;
mod jobs;
mod peers;
mod rig;

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, ensure};
use clap::{Parser, ValueEnum};
use rig::Rig;

#[derive(Parser)]
#[command(args_override_self = true, after_help = jobs::listing())]
struct Arguments {
    suite: Suite,
    /// Run only the jobs whose names start with one of these
    jobs: Vec<String>,
    /// The `ocellus` program to measure
    #[arg(long, value_name = "FILE")]
    program: PathBuf,
    /// The Python package to measure [default: a wheel built from the checkout]
    #[arg(long, value_name = "FILE")]
    wheel: Option<PathBuf>,
    /// The folder that holds `data` and `reference`
    #[arg(long, value_name = "DIR", default_value = "../shared")]
    shared: PathBuf,
    /// Where the peers' Python environments are, or will be made
    #[arg(long, value_name = "DIR", default_value = "target/peers")]
    peers: PathBuf,
}

#[derive(Clone, Copy, ValueEnum)]
enum Suite {
    /// Time each job on both sides
    Bench,
    /// Check results
    Verify,
}

fn main() -> Result<ExitCode> {
    let Arguments { suite, jobs, program, wheel, shared, peers } = Arguments::parse();
    let all = match suite {
        Suite::Bench => jobs::BENCH,
        Suite::Verify => jobs::VERIFY,
    };
    let wanted = |name: &str| jobs.is_empty() || jobs.iter().any(|start| name.starts_with(start));
    let chosen: Vec<_> = all.iter().filter(|(name, _)| wanted(name)).collect();
    ensure!(!chosen.is_empty(), "no job has such a name\n{}", jobs::listing());

    let rig = Rig::new(&program, wheel, &shared, &peers)?;
    let mut all_met = true;
    for (name, job) in chosen {
        println!("{name}");
        match job(&rig) {
            Ok(figures) => {
                figures.iter().for_each(|figure| println!("  {figure}"));
                all_met &= figures.iter().all(figure::Figure::is_met);
            }
            Err(error) => {
                println!("  FAILED  {error:#}");
                all_met = false;
            }
        }
    }
    Ok(if all_met { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

//! The `ocellus` command.

mod answers;
mod check;
mod convert;
mod detect;
mod draw;
mod evaluate;
mod flags;
mod inspect;
mod pictures;
mod pipeline;
mod predict;
mod print;
mod rows;
mod train;
mod videos;

use std::ffi::OsString;
use std::path::PathBuf;

use clap::{ArgAction, CommandFactory, Parser, Subcommand};
use ocellus::core::At;
use ocellus::{Error, Result};
use print::Format;
use tracing::Level;
use tracing_subscriber::fmt::format::FmtSpan;

/// Trains image classifiers, object detectors and fault finders from your own pictures, and says how good they are.
#[derive(Parser)]
#[command(
    version,
    after_help = "Start with `ocellus train DIR`, where DIR has a folder of pictures per class."
)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
    /// Use this many threads [default: one per core]
    #[arg(long, global = true, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=4096))]
    threads: Option<u16>,
    /// Log each stage as it starts and ends; twice, each fold too
    #[arg(short, long, global = true, action = ArgAction::Count)]
    verbose: u8,
}

#[derive(Subcommand)]
enum Command {
    /// Train a model with nothing to tune, and write its report and its pipeline
    Train(train::Train),
    /// Label pictures with a classifier or a fault finder
    Predict(predict::Predict),
    /// Find objects in pictures with a detector, or faults with a fault finder
    Detect(detect::Detect),
    /// Measure a saved model on labelled data, and write a report
    Evaluate(evaluate::Evaluate),
    /// List what is wrong with a data set, before any training
    Check(check::Check),
    /// Write box files in another format
    Convert(convert::Convert),
    /// Write a commented pipeline.toml and sample data into the current folder
    Init,
    /// Run a pipeline file
    Run(pipeline::Run),
    /// Say which stages of a pipeline would run, and why
    Plan(pipeline::Plan),
    /// Compare the settings, data and results of two runs
    Diff {
        /// The output folder of the first run
        first: PathBuf,
        /// The output folder of the second run
        second: PathBuf,
        #[command(flatten)]
        format: Format,
    },
    /// Say what a model file or an entry of the store holds
    Inspect(inspect::Inspect),
    /// Write a model as ONNX, or a pipeline's data set, features, scores and searches as .npy and CSV files
    Export(pipeline::Export),
    /// Free what no kept run needs; a run is kept while its output folder exists
    Gc(pipeline::Gc),
    /// Print the JSON Schema of pipeline files, for completion in editors
    Schema,
    /// Print a script that completes these commands in a shell
    Completions { shell: clap_complete::Shell },
}

/// Runs the command, once in a process, and gives its exit status. `arguments` start with its name. `program` is the file
/// that starts it again, where that is not the running executable.
pub fn run(program: Option<PathBuf>, arguments: impl IntoIterator<Item = OsString>) -> u8 {
    let Arguments { command, threads, verbose } = Arguments::parse_from(arguments);
    start_logging(verbose);
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads.map_or(0, usize::from));
    match pool.build_global().at("--threads").and_then(|()| command.execute(program)) {
        Ok(()) => 0,
        Err(error) => {
            print::error(&error);
            1
        }
    }
}

impl Command {
    fn execute(self, program: Option<PathBuf>) -> Result<(), Error> {
        match self {
            Self::Train(train) => train.execute(),
            Self::Predict(predict) => predict.execute(),
            Self::Detect(detect) => detect.execute(),
            Self::Evaluate(evaluate) => evaluate.execute(),
            Self::Check(check) => check.execute(),
            Self::Convert(convert) => convert.execute(),
            Self::Init => {
                ocellus::sample::write(".".as_ref())?;
                print::text("Wrote pipeline.toml and sample/. Next: ocellus run pipeline.toml\n")
            }
            Self::Run(run) => run.execute(),
            Self::Plan(plan) => plan.execute(program),
            Self::Diff { first, second, format } => {
                let difference = ocellus_pipeline::Difference::between(&first, &second)?;
                format.print(&difference, &difference)
            }
            Self::Inspect(inspect) => inspect.execute(),
            Self::Export(export) => export.execute(),
            Self::Gc(gc) => gc.execute(),
            Self::Schema => {
                print::json(&ocellus_pipeline::schema(&ocellus_external::register(ocellus::registry(), None)))
            }
            Self::Completions { shell } => {
                let mut script = Vec::new();
                clap_complete::generate(shell, &mut Arguments::command(), "ocellus", &mut script);
                print::bytes(&script)
            }
        }
    }
}

fn start_logging(verbose: u8) {
    let log =
        tracing_subscriber::fmt().with_writer(std::io::stderr).with_target(false).log_internal_errors(false);
    match verbose {
        0 => log.without_time().event_format(print::Plain).init(),
        _ => log
            .with_max_level(if verbose == 1 { Level::INFO } else { Level::DEBUG })
            .with_timer(tracing_subscriber::fmt::time::uptime())
            .with_span_events(FmtSpan::NEW | FmtSpan::CLOSE)
            .init(),
    }
}

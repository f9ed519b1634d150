//! The commands on pipeline files and their store: `run`, `plan`, `export` and `gc`.

use std::path::{Path, PathBuf};

use bytesize::ByteSize;
use clap::{Args, ValueEnum};
use ocellus::core::{At, FileError};
use ocellus::{Error, Model, Options, Pipeline, Result};
use ocellus_pipeline::RunRecord;

use super::predict::Labelling;
use super::print::{self, Format};

/// Where a run keeps things, and how much it may hold.
#[derive(Args)]
pub struct Places {
    /// Write the report, the results and the models here [default: runs/NAME, or runs/NAME-2 if another job has that]
    #[arg(long, value_name = "DIR")]
    pub out: Option<PathBuf>,
    /// Keep intermediate results here, for later runs to reuse
    #[arg(long, value_name = "DIR", default_value = ".ocellus")]
    pub store: PathBuf,
    /// Use at most this much memory, such as 2GiB [default: three quarters of what there is]
    #[arg(long, value_name = "SIZE")]
    memory: Option<ByteSize>,
}

impl Places {
    pub fn options(self) -> Options {
        let memory = self.memory.map(|size| usize::try_from(size.as_u64()).unwrap_or(usize::MAX));
        Options { out: self.out, store: self.store, memory, ..Options::default() }
    }
}

#[derive(Args)]
struct Invocation {
    /// The pipeline's TOML file
    file: PathBuf,
    /// Look for the file's data here [default: the file's folder]
    #[arg(long, value_name = "DIR")]
    data_dir: Option<PathBuf>,
    /// Take only this model, scan or detector, and what it needs; may be repeated
    #[arg(long, value_name = "NAME")]
    only: Vec<String>,
    /// Override a setting, as in models.svm.params.c=10; may be repeated
    #[arg(long, value_name = "KEY=VALUE")]
    set: Vec<String>,
    #[command(flatten)]
    places: Places,
}

impl Invocation {
    fn open(self) -> Result<Pipeline> {
        let options =
            Options { data_dir: self.data_dir, only: self.only, set: self.set, ..self.places.options() };
        ocellus::open(self.file, ocellus::registry(), options)
    }
}

#[derive(Args)]
pub struct Run {
    #[command(flatten)]
    invocation: Invocation,
    /// Run this stage alone, into the store; `ocellus plan` lists the names
    #[arg(long, value_name = "NAME")]
    stage: Option<String>,
    /// Run this part of a stage alone, counted from 0
    #[arg(long, value_name = "N", requires = "stage")]
    part: Option<usize>,
    /// Label these pictures with the model that --only names, which may use outside commands
    #[arg(long, value_name = "PATH", num_args = 1.., conflicts_with = "stage")]
    predict: Vec<PathBuf>,
    #[command(flatten)]
    format: Format,
}

impl Run {
    pub fn execute(self) -> Result<()> {
        let pipeline = self.invocation.open()?;
        if let Some(stage) = self.stage {
            return pipeline.run_stage(&stage, self.part);
        }
        if !self.predict.is_empty() {
            return Labelling::default().print(&pipeline.classifier(None)?, &self.predict);
        }
        self.format.print_results(&pipeline.run()?, &pipeline.out(), "")
    }
}

#[derive(Args)]
pub struct Plan {
    #[command(flatten)]
    invocation: Invocation,
    /// How to print the plan
    #[arg(long, value_enum, default_value = "text")]
    format: PlanFormat,
}

#[derive(Clone, Copy, ValueEnum)]
enum PlanFormat {
    Text,
    Json,
    /// A flowchart of the stages
    Mermaid,
    /// A workflow that runs the stages, and their parts, as separate jobs
    Snakemake,
}

impl Plan {
    pub fn execute(self, program: Option<PathBuf>) -> Result<()> {
        let pipeline = self.invocation.open()?;
        match self.format {
            PlanFormat::Text => print::text(pipeline.plan()?),
            PlanFormat::Json => print::json(&pipeline.plan()?),
            PlanFormat::Mermaid => print::text(pipeline.plan()?.to_mermaid()),
            PlanFormat::Snakemake => print::text(
                pipeline.to_snakemake(&program.map_or_else(std::env::current_exe, Ok).at("this program")?)?,
            ),
        }
    }
}

#[derive(Args)]
#[command(mut_arg("file", |file| file.help("A model file, a pipeline's TOML file, or the output folder of a run")))]
pub struct Export {
    #[command(flatten)]
    invocation: Invocation,
    /// The .onnx file for a model [default: beside it], or the folder for a pipeline's files [default: export/ in the
    /// run's output folder]
    #[arg(long, value_name = "PATH")]
    to: Option<PathBuf>,
}

impl Export {
    pub fn execute(self) -> Result<()> {
        let has =
            |path: &Path, extension| path.extension().is_some_and(|it| it.eq_ignore_ascii_case(extension));
        let file = &self.invocation.file;
        if has(file, "ocellus") || self.to.as_ref().is_some_and(|to| has(to, "onnx")) {
            let file = if file.is_dir() { &file.join("model.ocellus") } else { file };
            let to = self.to.unwrap_or_else(|| file.with_extension("onnx"));
            Error::require(has(&to, "onnx"), "--to", "a file name that ends in .onnx, for a model")?;
            ocellus::export_onnx(&Model::open(file)?, &to)?;
            return print::text(format!("Wrote {}\n", to.display()));
        }
        let pipeline = if self.invocation.file.is_dir() {
            let (file, options) = RunRecord::read(&self.invocation.file)?
                .invocation
                .ok_or_else(|| FileError::NotFromAPipeline.at(self.invocation.file.display()))?;
            ocellus::open(file, ocellus::registry(), Options { out: Some(self.invocation.file), ..options })?
        } else {
            self.invocation.open()?
        };
        let folder = self.to.unwrap_or_else(|| pipeline.out().join("export"));
        pipeline.export(&folder)?;
        print::text(format!("Wrote {}\n", folder.display()))
    }
}

#[derive(Args)]
pub struct Gc {
    /// The store to clean
    #[arg(long, value_name = "DIR", default_value = ".ocellus")]
    store: PathBuf,
    /// Say what would be freed, and delete nothing
    #[arg(long, short = 'n')]
    dry_run: bool,
    #[command(flatten)]
    format: Format,
}

impl Gc {
    pub fn execute(self) -> Result<()> {
        let freed = ocellus_pipeline::collect_garbage(&self.store, self.dry_run)?;
        let verb = if self.dry_run { "Would free" } else { "Freed" };
        let [gone, kept] = [freed.bytes, freed.kept_bytes].map(ByteSize);
        let runs: String = freed.kept_runs.iter().map(|out| format!("  {}\n", out.display())).collect();
        let count = freed.kept_runs.len();
        let text = format!("{verb} {gone} in {} files. {kept} stay for {count} runs.\n{runs}", freed.files);
        self.format.print(&freed, &text)
    }
}

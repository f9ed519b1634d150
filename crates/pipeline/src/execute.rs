//! Running a pipeline, or a part of it.

use std::time::Instant;

use itertools::Itertools;
use ocellus_artifact::{ModelFile, to_bytes};
use ocellus_classifier::Classifier;
use ocellus_core::{Error, Result, Results, SettingError};
use ocellus_train::Assessment;

use crate::graph::StageId;
use crate::history::remember_stages;
use crate::job::PIPELINE_FILE;
use crate::output::Output;
use crate::record::to_json;
use crate::run::Run;
use crate::stages::choose::{Choice, choose};
use crate::stages::features::features;
use crate::stages::report::report;
use crate::stages::scan::scan;
use crate::stages::task::{classifier, evaluate, fit, search};
use crate::{Inputs, Pipeline, RunRecord, Store, parts};

/// What a run found.
pub struct Outcome {
    pub results: Results,
    /// The text of `report.html`.
    pub report: String,
    /// With `choose`, the model of `model.ocellus` and its assessment.
    pub chosen: Option<(ModelFile, Assessment)>,
}

impl Pipeline {
    /// Runs every stage that the store lacks, and writes the results to [`out`](Self::out).
    pub fn run(&self) -> Result<Results> {
        self.with_run(|run| Ok(execute(run, Some(Output::new(&self.out())))?.results))
    }

    /// Runs on data that has been open since `started`, whatever paths the file names. If the options name a folder,
    /// the results go there, and the pipeline's text with them.
    pub fn run_on(&self, inputs: &Inputs, store: &Store, started: Instant) -> Result<Outcome> {
        let mut output = self.options.out.as_deref().map(Output::new);
        output.iter_mut().try_for_each(|output| output.add(Self::FILE, self.text.content.as_bytes()))?;
        execute(&Run::start(self, inputs, store, started)?, output)
    }

    /// The name of the pipeline's text among the results of [`run_on`](Self::run_on).
    pub const FILE: &str = PIPELINE_FILE;

    /// Runs one stage, or one part of it, into the store alone.
    pub fn run_stage(&self, name: &str, part: Option<usize>) -> Result<()> {
        self.with_run(|run| {
            Error::require_known("stage", name, run.graph.0.keys())?;
            let id = &run.graph.0[name].id;
            part.map_or_else(|| complete(run, id), |part| parts::compute(run, id, part))
        })
    }

    /// One of the pipeline's models, from the store or trained now; without a name, its only one.
    pub fn classifier(&self, name: Option<&str>) -> Result<Classifier> {
        let name = name
            .or(self.models.keys().map(String::as_str).exactly_one().ok())
            .ok_or(SettingError::UnclearModel)?;
        Error::require_known("model", name, self.models.keys())?;
        self.with_run(|run| classifier(run, name))
    }

    pub(crate) fn with_run<T>(&self, work: impl FnOnce(&Run) -> Result<T>) -> Result<T> {
        self.source_path()?;
        let out = self.options.out.clone().map_or_else(|| self.job().claim(), Ok)?;
        let (started, store) = (Instant::now(), Store::open_for_run(&self.options.store, &out)?);
        work(&Run::start(self, &self.inputs(&store)?, &store, started)?)
    }
}

fn execute(run: &Run, output: Option<Output>) -> Result<Outcome> {
    let pipeline = run.pipeline;
    // A model that could not be fitted within the budget is refused at the start.
    for name in pipeline.models.keys().filter(|name| !run.is_stored(&StageId::Fit(name.to_string()))) {
        run.learner(name).check_memory().map_err(|error| error.at(name))?;
    }
    run.graph.0.values().try_for_each(|stage| complete(run, &stage.id))?;
    let (report, chosen) = (report(run)?, chosen(run)?);
    if let Some(mut output) = output {
        report.add_to(&mut output)?;
        for name in pipeline.tasks() {
            output.add(&format!("models/{name}.ocellus"), &to_bytes(&fit(run, name)?.file))?;
        }
        chosen.iter().try_for_each(|(file, _)| output.add("model.ocellus", &to_bytes(file)))?;
        output.add(RunRecord::FILE, &to_json(&run.record()))?;
        remember_stages(run)?;
        output.commit(pipeline.options.only.is_empty())?;
        if pipeline.options.only.is_empty() {
            run.store.supersede_earlier_runs();
        }
    }
    Ok(Outcome { report: report.page(), results: report.results, chosen })
}

/// The model that cross-validation prefers, or else the only one of another task.
fn chosen(run: &Run) -> Result<Option<(ModelFile, Assessment)>> {
    let file = &run.pipeline.file;
    let Choice { name, refitted } = match run.pipeline.tasks().next() {
        _ if run.pipeline.chooses() => choose(run)?,
        Some(name)
            if file.choose && file.models.is_empty() && file.detectors.len() + file.anomalies.len() == 1 =>
        {
            Choice { name: name.clone(), refitted: None }
        }
        _ => return Ok(None),
    };
    Ok(Some((refitted.map_or_else(|| fit(run, &name).map(|it| it.file), Ok)?, evaluate(run, &name)?)))
}

/// Sees to it that a stage's result is in the store.
fn complete(run: &Run, id: &StageId) -> Result<()> {
    match id {
        StageId::Data => run.dataset().map(drop),
        StageId::Features(name) => features(run, name).map(drop),
        StageId::Search(name) => search(run, name).map(drop),
        StageId::Fit(name) | StageId::Detector(name) => fit(run, name).map(drop),
        StageId::Evaluate(name) => evaluate(run, name).map(drop),
        StageId::Choose => choose(run).map(drop),
        StageId::Scan(name) => scan(run, name).map(drop),
        StageId::Report => report(run).map(drop),
    }
}

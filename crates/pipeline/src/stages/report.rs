//! `report`: gathers every result, and hands the files to the output folder.

use itertools::Itertools;
use ocellus_artifact::{Artifact, to_bytes};
use ocellus_core::Result;
use ocellus_core::results::{self, Exhibits, Results};
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use super::{choose, detector, features, model, scan};
use crate::Output;
use crate::graph::Task;
use crate::record::to_json;
use crate::run::Run;
use crate::study::summarize;

pub const RESULTS_FILE: &str = "results.json";

#[derive(Serialize, Deserialize)]
pub struct Report {
    pub results: Results,
    files: Vec<(String, ByteBuf)>,
}

impl Artifact for Report {
    const KIND: &'static str = "report";
}

impl Report {
    pub fn new(results: Results, exhibits: &Exhibits) -> Result<Self> {
        let results = Results { format: results::FORMAT, ..results };
        let mut files = ocellus_report::render(&results, exhibits)?;
        files.push((RESULTS_FILE.to_owned(), to_json(&results)));
        Ok(Self { results, files: files.into_iter().map(|(path, bytes)| (path, bytes.into())).collect() })
    }

    pub fn add_to(&self, output: &mut Output) -> Result<()> {
        self.files.iter().try_for_each(|(path, bytes)| output.add(path, bytes))
    }
}

pub fn report(run: &Run) -> Result<Report> {
    run.stage(Task::Report, || {
        let mut results = Results { name: run.pipeline.name.clone(), ..Results::default() };
        let mut exhibits = Exhibits::default();
        for stage in run.graph.0.values() {
            gather(run, &stage.task, &mut results, &mut exhibits)?;
        }
        Report::new(results, &exhibits)
    })
}

fn gather(run: &Run, task: &Task, results: &mut Results, exhibits: &mut Exhibits) -> Result<()> {
    match task {
        Task::Data => {
            let study = run.study();
            let sets = run.pipeline.models.values().flat_map(|plan| &plan.designs).map(|design| &design.set);
            let first = sets.flat_map(|set| set.extractions()).take(1).collect_vec()[0];
            results.data = Some(summarize(&study.dataset, &study.corpus.source));
            exhibits.samples =
                study.corpus.class_galleries(&study.dataset, ocellus_data::byte_steps(&first.prepare).0)?;
        }
        Task::Features(name) => {
            exhibits.features.insert(name.clone(), features::features(run, name)?.0);
        }
        Task::Evaluate(name) => {
            let assessment = model::evaluate(run, name)?;
            results.models.insert(name.clone(), assessment.results);
            exhibits.models.insert(name.clone(), assessment.exhibits);
        }
        Task::Choose => {
            let choice = choose::choose(run)?;
            results.models[&choice.name].refitted = choice.refitted.is_some();
            results.chosen = Some(choice.name);
        }
        Task::Scan(name) => {
            let scanned = scan::scan(run, name)?;
            results.scans.insert(name.clone(), scanned.results);
            exhibits.scans.insert(name.clone(), scanned.exhibits);
        }
        Task::Detector(name) => {
            let (figures, galleries) = detector::results(run, name)?;
            results.detectors.insert(name.clone(), figures);
            exhibits.detectors.insert(name.clone(), galleries);
        }
        Task::Search(_) | Task::Fit(_) | Task::EvaluateDetector(_) | Task::Report => {}
    }
    Ok(())
}

/// Adds the report and the model files to `output`.
pub fn deliver(run: &Run, output: &mut Output) -> Result<Results> {
    let report = report(run)?;
    report.add_to(output)?;
    for name in run.pipeline.models.keys() {
        output.add(&format!("models/{name}.ocellus"), &to_bytes(&model::fit(run, name)?))?;
    }
    let file = &run.pipeline.file;
    for name in run.pipeline.detectors() {
        let bytes = to_bytes(&detector::fit(run, name)?.file);
        output.add(&format!("models/{name}.ocellus"), &bytes)?;
        if file.choose && file.models.is_empty() && file.detectors.len() == 1 {
            output.add("model.ocellus", &bytes)?;
        }
    }
    if run.pipeline.chooses() {
        let choice = choose::choose(run)?;
        let chosen = choice.refitted.map_or_else(|| model::fit(run, &choice.name), Ok)?;
        output.add("model.ocellus", &to_bytes(&chosen))?;
    }
    Ok(report.results)
}

//! `report`: collects every result, and renders it.

use ocellus_core::Result;
use ocellus_core::results::{self, Figures, Results, SuspectLabel};
use ocellus_dataset::to_csv;
use ocellus_picture::byte_steps;
use ocellus_train::{Experiment, summarize};
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use super::choose::choose;
use super::features::features;
use super::scan::scan;
use super::task::evaluate;
use crate::graph::StageId;
use crate::output::Output;
use crate::record::to_json;
use crate::run::Run;

pub const RESULTS_FILE: &str = "results.json";

#[derive(Serialize, Deserialize)]
pub struct Report {
    pub results: Results,
    files: Vec<(String, ByteBuf)>,
}
ocellus_artifact::artifact!(Report, "report");

impl Report {
    pub fn new(results: Results, figures: &Figures) -> Result<Self> {
        let results = Results { format: results::FORMAT, ..results };
        let mut files = ocellus_report::render(&results, figures)?;
        files.push((RESULTS_FILE.to_owned(), to_json(&results)));
        files
            .extend(suspects(&results, figures).map(|table| ("suspects.csv".to_owned(), table.into_bytes())));
        Ok(Self { results, files: files.into_iter().map(|(path, bytes)| (path, bytes.into())).collect() })
    }

    /// `report.html`.
    pub fn page(&self) -> String {
        self.files.first().map_or_default(|(_, page)| String::from_utf8_lossy(page).into_owned())
    }

    pub fn add_to(&self, output: &mut Output) -> Result<()> {
        self.files.iter().try_for_each(|(path, bytes)| output.add(path, bytes))
    }
}

/// Those of the chosen classifier, or else of the one that cross-validation likes best, or else of a fault finder.
fn suspects(results: &Results, figures: &Figures) -> Option<String> {
    let score = |name: &&String| results.models[*name].best.cv_score.unwrap_or(f64::MIN);
    let best = results.models.keys().rev().max_by(|a, b| score(a).total_cmp(&score(b)));
    let trained = results.anomalies.iter().find(|(_, it)| it.training.is_some()).map(|(name, _)| name);
    let name = results.chosen.as_ref().or(best).or(trained)?;
    let row = |it: &SuspectLabel| {
        [it.path.clone(), it.label.clone(), it.suggested.clone(), format!("{:.6}", it.score)]
    };
    let header = ["path", "label", "suggested", "score"].map(String::from);
    Some(to_csv(std::iter::once(header).chain(figures.models[name].suspects.iter().map(row))))
}

pub fn report(run: &Run) -> Result<Report> {
    run.stage(StageId::Report, || {
        let mut results = Results { name: run.pipeline.name.clone(), ..Results::default() };
        let mut figures = Figures::default();
        if let Some(Experiment { dataset, loader, .. }) = &run.experiment {
            let first = run.pipeline.models[0].designs[0].set.extractions()[0];
            results.data = Some(summarize(dataset, loader.source));
            figures.samples = loader.class_galleries(dataset, byte_steps(&first.prepare).0)?;
        }
        for name in run.pipeline.models.values().flat_map(|plan| &plan.features) {
            figures.features.insert(name.clone(), features(run, name)?.0);
        }
        for name in run.pipeline.tasks() {
            evaluate(run, name)?.add_to(name, &mut results, &mut figures);
        }
        for name in run.inputs.scans.keys() {
            let scanned = scan(run, name)?;
            results.scans.insert(name.clone(), scanned.results);
            figures.scans.insert(name.clone(), scanned.figures);
        }
        if run.pipeline.chooses() {
            let choice = choose(run)?;
            results.models[&choice.name].refitted = choice.refitted.is_some();
            results.chosen = Some(choice.name);
        }
        Report::new(results, &figures)
    })
}

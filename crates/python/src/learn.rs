//! Training and evaluating.

use std::path::PathBuf;

use ocellus::core::{At, SettingError};
use ocellus::data::TestSettings;
use ocellus::{Data, Effort, Grouping, Pretrained, Rect, Result, Results, Sought, TrainOptions};
use ocellus_pipeline::{Evaluated, Evaluation, Examples};
use ocellus_recipes::run_name;
use pyo3::prelude::*;
use serde::Deserialize;

use crate::error::from_json;
use crate::model::Model;
use crate::pictures::{Given, Pictures};
use crate::workers;

/// What there is to learn from. The pictures of the cases without a path come beside it.
#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Targets {
    Classes(PathBuf),
    Boxes(PathBuf),
    Crops(PathBuf, Option<String>),
    Good(PathBuf),
    AllGood(()),
    Labels(Vec<String>),
    Objects(Vec<Vec<(String, [f32; 4])>>),
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Training {
    seed: u32,
    effort: Effort,
    positive: Option<String>,
    group: Grouping,
    threshold: Option<String>,
    skip_unreadable: bool,
    videos: bool,
    network: Option<String>,
    no_network: bool,
    backgrounds: Option<PathBuf>,
    memory: Option<usize>,
    out: Option<PathBuf>,
    store: Option<PathBuf>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Testing {
    group: Grouping,
    skip_unreadable: bool,
    iou: f64,
    min_size: Option<f32>,
    max_size: Option<f32>,
    out: Option<PathBuf>,
    store: Option<PathBuf>,
}

/// The arguments of a `Report`.
#[derive(IntoPyObject)]
pub struct Report {
    score: Option<f64>,
    summary: String,
    advice: Vec<String>,
    results: String,
    html: String,
}

/// The model, its report and its pipeline.
#[pyfunction]
pub fn train(
    pictures: &Bound<PyAny>,
    targets: &str,
    options: &str,
    watcher: &Bound<PyAny>,
) -> PyResult<(Model, Report, String)> {
    let (pictures, targets, options) = (Pictures::new(pictures)?, from_json(targets)?, from_json(options)?);
    let given = pictures.given();
    workers::run(watcher, || {
        let options = Training::into_options(options)?;
        let trained = ocellus::train(data(&given, targets)?, &options)?;
        let report = Report::new(&trained.results, trained.assessment.score(), trained.report)?;
        Ok((trained.model.into(), report, trained.pipeline))
    })
}

#[pyfunction]
pub fn evaluate(
    model: &Model,
    pictures: &Bound<PyAny>,
    targets: &str,
    options: &str,
    watcher: &Bound<PyAny>,
) -> PyResult<Report> {
    let (pictures, targets) = (Pictures::new(pictures)?, from_json(targets)?);
    let Testing { group, skip_unreadable, iou, min_size, max_size, out, store } = from_json(options)?;
    let given = pictures.given();
    workers::run(watcher, || {
        (iou > 0.0 && iou <= 1.0).ok_or_else(|| {
            SettingError::Expected { wanted: "a number above 0 and at most 1" }.under("iou")
        })?;
        let (data, scratch) = (data(&given, targets)?, tempfile::tempdir().at("a temporary folder")?);
        let evaluation = Evaluation {
            name: format!("model-on-{}", run_name(data.path())),
            data: data.path().into(),
            settings: TestSettings { group, skip_unreadable },
            sought: Sought { min_size, max_size, ..Sought::ALL },
            iou,
            out: out.unwrap_or_else(|| scratch.path().join("out")),
            store: store.unwrap_or_else(|| scratch.path().join("store")),
        };
        let examples = match data {
            Data::Labelled(source) => Some(Examples::Labelled(source)),
            Data::Boxed(source, objects) => Some(Examples::Boxed(source, objects)),
            _ => None,
        };
        let Evaluated { results, score, report } =
            evaluation.run_on(examples, &model.model.file, &ocellus::registry())?;
        Report::new(&results, score, report)
    })
}

fn data(pictures: &[Given], targets: Targets) -> Result<Data> {
    let object = |(label, [x, y, width, height]): (String, [f32; 4])| (label, Rect { x, y, width, height });
    match targets {
        Targets::Classes(path) => Ok(Data::Classes(path)),
        Targets::Boxes(path) => Ok(Data::Boxes(path)),
        Targets::Crops(path, label) => Ok(Data::Crops(path, label)),
        Targets::Good(path) => Ok(Data::Good(path)),
        Targets::AllGood(()) => Data::good(pictures),
        Targets::Labels(labels) => Data::labelled(pictures.iter().zip(labels)),
        Targets::Objects(objects) => Data::boxed(
            pictures.iter().zip(objects.into_iter().map(|it| it.into_iter().map(object).collect())),
        ),
    }
}

impl Training {
    fn into_options(self) -> Result<TrainOptions> {
        let Self { effort, positive, group, skip_unreadable, backgrounds, memory, out, store, .. } = self;
        let usual = if self.no_network { Pretrained::Never } else { Pretrained::Auto };
        let (seed, pretrained) = (self.seed.into(), self.network.map_or(usual, Pretrained::Network));
        let threshold = self.threshold.map(|goal| goal.parse()).transpose().at("threshold")?;
        let choices =
            TrainOptions { seed, effort, positive, group, threshold, pretrained, ..Default::default() };
        Ok(TrainOptions { skip_unreadable, videos: self.videos, backgrounds, memory, out, store, ..choices })
    }
}

impl Report {
    fn new(results: &Results, score: Option<f64>, html: String) -> Result<Self> {
        let (summary, advice) = (ocellus_report::summary(results), ocellus_report::advice(results));
        Ok(Self { score, summary, advice, results: serde_json::to_string(results).at("the results")?, html })
    }
}

//! `ocellus predict`.

use std::fs::{self, File};
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use clap::{Args, ValueEnum};
use ocellus::core::{At, SettingError};
use ocellus::data::{Source, to_csv};
use ocellus::{Classifier, FaultFinder, Model, Prediction, Predictor, Result};
use serde_json::{Value, json};

use super::draw::Drawings;
use super::pictures::Pictures;
use super::print;

const UNSURE: &str = "unsure";

#[derive(Args)]
pub struct Predict {
    /// A classifier's or a fault finder's .ocellus file
    model: PathBuf,
    /// Pictures, folders (searched to any depth) or archives
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    labelling: Labelling,
    /// For a fault finder, also write each picture, with its heat map and its faults outlined, into DIR
    #[arg(long, value_name = "DIR")]
    draw: Option<PathBuf>,
}

#[derive(Args, Default)]
pub struct Labelling {
    /// How to print the rows
    #[arg(long, value_enum, default_value = "csv")]
    format: Table,
    /// Add every class's probability
    #[arg(long, visible_alias = "all-scores")]
    probabilities: bool,
    /// Give the label "unsure" where the score is below this probability; a model's threshold counts as 0.5
    #[arg(long, value_name = "P", default_value_t = 0.0, value_parser = probability)]
    min_score: f64,
    /// Also copy each picture into DIR/LABEL; nothing is overwritten
    #[arg(long, value_name = "DIR")]
    sort_into: Option<PathBuf>,
}

#[derive(Clone, Copy, Default, ValueEnum)]
enum Table {
    #[default]
    Csv,
    Json,
}

impl Predict {
    pub fn execute(self) -> Result<()> {
        let (model, Self { labelling, paths, draw, .. }) = (Model::open(&self.model)?, &self);
        let refuse = |is_given: bool, flag, model| (!is_given).ok_or(SettingError::NotFor { flag, model });
        match &model.predictor {
            Predictor::Classifier(classifier) => {
                refuse(draw.is_some(), "--draw", "classifier")?;
                labelling.print(classifier, paths)
            }
            Predictor::FaultFinder(finder) => {
                refuse(labelling.probabilities, "--probabilities", "fault finder")?;
                refuse(labelling.min_score > 0.0, "--min-score", "fault finder")?;
                labelling.print_anomalies(finder, paths, draw.as_deref())
            }
            _ => Err(model.is_no("classifier").at(self.model.display())),
        }
    }
}

impl Labelling {
    /// Prints the rows that it can, names the other pictures, and then fails if there were any.
    pub fn print(&self, classifier: &Classifier, paths: &[PathBuf]) -> Result<()> {
        let pictures = Pictures::open(paths);
        let inputs = pictures.all();
        let outcomes = classifier
            .predict_each(&inputs, |(source, path), steps| ocellus::data::load(&source.read(path)?, steps))?;
        let mut rows = Vec::new();
        for ((source, path), outcome) in inputs.into_iter().zip(outcomes) {
            let Some(mut prediction) = pictures.report(outcome.at(source.locate(path))) else { continue };
            if classifier.decision.certainty(&prediction) < self.min_score {
                prediction.label = UNSURE.into();
            }
            pictures.report(
                self.sort_into.iter().try_for_each(|folder| copy(source, path, folder, &prediction.label)),
            );
            rows.push((source.locate(path), prediction));
        }
        let unfamiliar = rows.iter().filter(|(_, prediction)| prediction.is_unfamiliar()).count();
        if unfamiliar > 0 {
            let verb = if unfamiliar == 1 { "is" } else { "are" };
            let all = rows.len();
            tracing::warn!(
                "{unfamiliar} of {all} pictures {verb} unfamiliar: unlike all training pictures, and scored near chance"
            );
        }
        let classes = if self.probabilities { &classifier.decision.classes[..] } else { &[] };
        match self.format {
            Table::Csv => print::text(as_csv(&rows, classes))?,
            Table::Json => print::json(&rows.iter().map(|row| as_json(row, classes)).collect::<Value>())?,
        }
        pictures.verdict()
    }

    /// The same for a fault finder, with heat maps in any folder to `draw` into.
    fn print_anomalies(&self, finder: &FaultFinder, paths: &[PathBuf], draw: Option<&Path>) -> Result<()> {
        let (pictures, mut drawings, mut rows) = (Pictures::open(paths), draw.map(Drawings::new), Vec::new());
        let inputs = pictures.all();
        for (&(source, path), outcome) in
            inputs.iter().zip(finder.inspect_each(&inputs, |(source, path)| source.read(path)))
        {
            let Some(inspection) = pictures.report(outcome.at(source.locate(path))) else { continue };
            let label = inspection.label();
            pictures.report(self.sort_into.iter().try_for_each(|folder| copy(source, path, folder, label)));
            rows.push((source.locate(path), label, inspection.anomaly));
            if let Some(drawings) = &mut drawings {
                drawings.add_drawn_by(source, path, move |picture| inspection.drawn_on(picture));
            }
        }
        match self.format {
            Table::Csv => {
                let cells = rows
                    .into_iter()
                    .map(|(path, label, anomaly)| [path, label.into(), json!(anomaly).to_string()]);
                print::text(to_csv(
                    std::iter::once(["path", "label", "anomaly"].map(String::from)).chain(cells),
                ))?
            }
            Table::Json => {
                let row =
                    |(path, label, anomaly)| json!({ "path": path, "label": label, "anomaly": anomaly });
                print::json(&rows.into_iter().map(row).collect::<Value>())?
            }
        }
        drawings.map_or(Ok(()), Drawings::write).and_then(|()| pictures.verdict())
    }
}

fn as_csv(rows: &[(String, Prediction)], classes: &[String]) -> String {
    let header = ["path", "label", "score"].map(String::from).into_iter();
    let header: Vec<_> = header.chain(classes.iter().map(|class| format!("p_{class}"))).collect();
    let row = |(path, Prediction { label, score, probabilities, .. }): &(String, Prediction)| {
        let figures = std::iter::once(score).chain(&probabilities[..classes.len()]);
        [path.clone(), label.clone()].into_iter().chain(figures.map(|p| json!(p).to_string())).collect()
    };
    to_csv(std::iter::once(header).chain(rows.iter().map(row)))
}

fn as_json((path, prediction): &(String, Prediction), classes: &[String]) -> Value {
    let mut row = json!({ "path": path, "label": prediction.label, "score": prediction.score });
    if !classes.is_empty() {
        row["probabilities"] = classes.iter().zip(prediction.probabilities.iter().copied()).collect();
    }
    row
}

/// Copies a picture under its own name or, where another picture has that, under a numbered one.
fn copy(source: &Source, path: &str, folder: &Path, label: &str) -> Result<()> {
    // A label comes from a model file, and must not lead out of the folder.
    let label = label.replace(ocellus::artifact::is_unfit_for_names, "_");
    let folder = folder.join(if label.trim_matches('.').is_empty() { format!("_{label}") } else { label });
    fs::create_dir_all(&folder).at(folder.display())?;
    let bytes = source.read(path)?;
    let name = Path::new(Path::new(path).file_name().unwrap_or_default());
    let mut target = folder.join(name);
    for number in 2.. {
        match File::create_new(&target) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => {}
            created => return created.and_then(|mut file| file.write_all(&bytes)).at(target.display()),
        }
        if fs::read(&target).is_ok_and(|present| present == bytes) {
            break;
        }
        let stem = name.file_stem().unwrap_or_default().to_string_lossy();
        target = folder
            .join(format!("{stem}-{number}"))
            .with_added_extension(name.extension().unwrap_or_default());
    }
    Ok(())
}

fn probability(text: &str) -> Result<f64> {
    let number = text.parse().ok().filter(|p| (0.0..=1.0).contains(p));
    Ok(number.ok_or(SettingError::Expected { wanted: "a number from 0 to 1" })?)
}

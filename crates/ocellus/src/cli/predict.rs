//! `ocellus predict`.

use std::fs::{self, File};
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use clap::{Args, ValueEnum};
use ocellus::core::{At, SettingError};
use ocellus::data::{Source, to_csv};
use ocellus::{Classifier, Model, Predictor, Result};

use super::answers::{Answer, Classifying, Labeller};
use super::draw::Drawings;
use super::pictures::Pictures;
use super::rows::Rows;
use super::videos::Playback;

#[derive(Args)]
pub struct Predict {
    /// A classifier's or a fault finder's .ocellus file
    model: PathBuf,
    /// Pictures, videos, folders (searched to any depth) or archives
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    labelling: Labelling,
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
    /// Also write each picture or video into DIR, with its label, or with a fault finder's heat map and outlines
    #[arg(long, value_name = "DIR")]
    draw: Option<PathBuf>,
    #[command(flatten)]
    playback: Playback,
}

#[derive(Clone, Copy, Default, PartialEq, ValueEnum)]
enum Table {
    #[default]
    Csv,
    Json,
}

impl Predict {
    pub fn execute(self) -> Result<()> {
        let (model, Self { labelling, paths, .. }) = (Model::open(&self.model)?, &self);
        let refuse = |is_given: bool, flag, model| (!is_given).ok_or(SettingError::NotFor { flag, model });
        match &model.predictor {
            Predictor::Classifier(classifier) => labelling.print(classifier, paths),
            Predictor::FaultFinder(finder) => {
                refuse(labelling.probabilities, "--probabilities", "fault finder")?;
                refuse(labelling.min_score > 0.0, "--min-score", "fault finder")?;
                labelling.print_with(finder, paths)?.verdict()
            }
            _ => Err(model.is_no("classifier").at(self.model.display())),
        }
    }
}

impl Labelling {
    /// Prints the rows that it can, names the other pictures, and then fails if there were any.
    pub fn print(&self, classifier: &Classifier, paths: &[PathBuf]) -> Result<()> {
        let labeller = Classifying::new(classifier, self.probabilities, self.min_score);
        let pictures = self.print_with(&labeller, paths)?;
        labeller.warn_of_unfamiliar();
        pictures.verdict()
    }

    fn print_with(&self, labeller: &impl Labeller, paths: &[PathBuf]) -> Result<Pictures> {
        let pictures = Pictures::open(paths, self.playback.videos);
        (self.sort_into.is_none() || pictures.videos.is_empty())
            .ok_or(SettingError::NotFor { flag: "--sort-into", model: "video" })?;
        let (inputs, mut drawings) = (pictures.all(), self.draw.as_deref().map(Drawings::new));
        let outcomes = labeller.label(&inputs, |(source, path)| source.read(path))?;
        let csv = |answers: &[Answer]| {
            to_csv([labeller.header()].into_iter().chain(answers.iter().map(Answer::cells)))
        };
        let (mut rows, mut answers) = (Rows::start(self.format == Table::Json, csv(&[]))?, Vec::new());
        let mut print =
            |answers: &[Answer]| rows.add(|| csv(answers), || answers.iter().map(Answer::json).collect());
        for ((source, path), outcome) in inputs.into_iter().zip(outcomes) {
            let Some((answer, draw)) = pictures.report(outcome.at(source.locate(path))) else { continue };
            pictures.report(
                self.sort_into.iter().try_for_each(|folder| copy(source, path, folder, &answer.label)),
            );
            answers.push(Answer { path: source.locate(path), ..answer });
            if let Some(drawings) = &mut drawings {
                drawings.add_drawn_by(source, path, draw);
            }
        }
        print(&answers)?;
        drawings.iter().try_for_each(Drawings::write)?;
        for video in &pictures.videos {
            pictures.report(self.playback.play(
                video,
                drawings.as_mut().map(|it| it.film(video)),
                |frames, names, film| {
                    let outcomes = labeller.label(frames, |frame| Ok(frame.picture.clone()))?;
                    frames.iter().zip(names).zip(outcomes).try_for_each(|((frame, path), outcome)| {
                        let (answer, draw) = outcome?;
                        print(&[Answer { path, ..answer }]).and_then(|()| film.add(frame, draw))
                    })
                },
            ));
        }
        drop(drawings);
        rows.finish().map(|()| pictures)
    }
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

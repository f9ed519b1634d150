//! The pictures: how many, what they look like, and which were left out.

use itertools::Itertools;
use ocellus_core::{DataSummary, Gallery, GroupSummary};

use super::gallery;
use crate::document::{Block, Figure, Section, Table};
use crate::draw::{Cell, Montage};
use crate::text::{count, counted, number};

/// Beyond this many classes, one montage shows a picture of each.
const MOST_GALLERIES: usize = 12;

pub fn section(data: &DataSummary, samples: &[Gallery]) -> Section {
    Section::new("Data")
        .with([Block::Text(origin(data)), class_counts(data), Block::figures(sample_figures(samples))])
        .with_part("Related pictures", groups(&data.groups))
        .with_part("Skipped files", [skipped(data)])
}

/// What splits keep together, and why.
pub fn groups(summary: &GroupSummary) -> Vec<Block> {
    let whole = (!summary.reasons.is_empty()).then(|| format!("{summary} Splits keep each group together."));
    whole
        .into_iter()
        .chain(summary.reasons.iter().map(|reason| format!("{reason}.")))
        .map(Block::Text)
        .collect()
}

pub fn in_one_line(data: &DataSummary) -> String {
    let (train, test) = totals(data);
    let splits =
        [(train, "training picture"), (test, "test picture")].into_iter().filter(|split| split.0 > 0);
    let classes = format!("{} class{}", data.classes.len(), if data.classes.len() == 1 { "" } else { "es" });
    let sizes = splits.map(|(size, noun)| counted(size, noun));
    [data.source.clone(), classes].into_iter().chain(sizes).join(" · ")
}

fn totals(data: &DataSummary) -> (usize, usize) {
    data.classes.values().fold((0, 0), |(train, test), class| (train + class.train, test + class.test))
}

fn origin(data: &DataSummary) -> String {
    let split = match totals(data) {
        (0, _) | (_, 0) => None,
        _ if data.test_given => Some("The source came with its test split.".to_owned()),
        _ => Some("The test pictures were held out from each class before any training.".to_owned()),
    };
    let positive = data.positive.as_ref().map(|class| format!("The positive class is “{class}”."));
    let (train, test) = totals(data);
    let splits = [("training", train, &data.digest), ("test", test, &data.test_digest)];
    let fingerprints = splits.into_iter().filter(|split| split.1 > 0);
    let fingerprints =
        fingerprints.map(|(name, _, hash)| format!("The {name} pictures' hash starts with {hash:.12}."));
    let range = data.range.map(|[black, white]| {
        format!(
            "Values of more than eight bits run from {} for black to {} for white.",
            number(black),
            number(white)
        )
    });
    split.into_iter().chain(positive).chain(range).chain(fingerprints).join(" ")
}

fn class_counts(data: &DataSummary) -> Block {
    let (train, test) = totals(data);
    Table::of(&data.classes)
        .text("Class", |(name, _)| (*name).clone())
        .number("Training", |(_, class)| (train > 0).then(|| count(class.train)))
        .number("Test", |(_, class)| (test > 0).then(|| count(class.test)))
        .block()
}

fn sample_figures(samples: &[Gallery]) -> Vec<Figure> {
    if samples.len() <= MOST_GALLERIES {
        return samples.iter().map(gallery::figure).collect();
    }
    let first = |class: &Gallery| {
        Some(Cell { caption: class.title.clone(), ..gallery::cell(class.thumbnails.first()?) })
    };
    vec![Figure::new(
        "One picture of each class",
        Montage::of_samples(samples.iter().filter_map(first).collect()),
    )]
}

fn skipped(data: &DataSummary) -> Block {
    let files = Table::of(&data.skipped).text("File", |file| file.path.clone());
    files.text("Cause", |file| file.cause.clone()).block()
}

pub fn skipped_warning(data: &DataSummary) -> Option<String> {
    let (files, first) = (counted(data.skipped.len(), "file"), data.skipped.first()?);
    Some(format!(
        "Left out: {files}, such as {} ({}). The report lists them under Data.",
        first.path, first.cause
    ))
}

//! What is wrong with a data set, before any training.

mod text;

use std::collections::BTreeMap;
use std::fmt;

use itertools::Itertools;
use ocellus_artifact::Cache;
use ocellus_core::{Result, Shape, Skipped};
use serde::Serialize;

use crate::assemble::classes_of;
use crate::duplicates::find_copies;
use crate::{Entry, Facts, Layout, Source, Split, Survey};

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Audit {
    /// The number of readable pictures.
    pub pictures: usize,
    /// Whether `classes` counts boxes and not pictures.
    pub has_boxes: bool,
    pub classes: Vec<ClassCount>,
    /// The largest class's training count over the smallest's.
    pub imbalance: Option<f64>,
    pub sizes: Option<Sizes>,
    /// Why the classes cannot be trained on as they are arranged.
    pub layout_fault: Option<String>,
    pub empty_classes: Vec<String>,
    /// The pictures that lie in no class folder.
    pub strays: Vec<String>,
    pub unreadable: Vec<Skipped>,
    pub duplicates: Vec<Duplicates>,
    pub suspects: Vec<Suspect>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct ClassCount {
    pub name: String,
    pub train: usize,
    pub test: usize,
}

/// The pictures' shapes, ranked by their pixels.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Sizes {
    pub smallest: Shape,
    pub median: Shape,
    pub largest: Shape,
    pub distinct: usize,
    pub gray: usize,
}

/// Copies of one picture.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Duplicates {
    pub paths: Vec<String>,
    /// Whether all have the same bytes.
    pub exact: bool,
    /// Whether some are for training and some for the test.
    pub crosses_split: bool,
    pub conflicting_labels: bool,
}

/// Something odd in a box file, and what was done about it.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Suspect {
    /// The box file, with the line if it is known, or the picture.
    pub place: String,
    pub cause: String,
}

impl Suspect {
    pub fn new(place: &str, cause: impl fmt::Display) -> Self {
        Self { place: place.to_owned(), cause: cause.to_string() }
    }
}

/// Examines every picture of a source.
pub fn audit(source: &Source, cache: &dyn Cache) -> Result<Audit> {
    let layout = Layout::of(source);
    let survey = Survey::new(source, layout.entries.iter().map(|entry| entry.path.clone()).collect());
    let (readable, unreadable) = survey.examine(layout.entries.iter().cloned(), None, cache)?;
    let unreadable =
        unreadable.0.into_iter().map(|(path, error)| Skipped { path, cause: one_line(&error) }).collect();
    let entries = || readable.iter().map(|(entry, _)| entry);
    Ok(Audit {
        layout_fault: classes_of(source, entries()).err().map(|error| one_line(&error)),
        empty_classes: layout.empty_classes.clone(),
        strays: layout.strays.iter().map(|stray| stray.path.clone()).collect(),
        unreadable,
        ..Audit::of(&readable, entries().map(|entry| (entry.label.as_str(), entry.split)))
    })
}

impl Audit {
    /// Whether something would stop training or mislead its figures. Imbalance and harmless copies do neither.
    pub fn has_faults(&self) -> bool {
        let misleads = |copies: &Duplicates| copies.crosses_split || copies.conflicting_labels;
        let is_whole = self.layout_fault.is_none() && self.unreadable.is_empty() && self.suspects.is_empty();
        !is_whole || self.duplicates.iter().any(misleads)
    }

    /// The findings on readable pictures, given the `labels` to count.
    pub fn of<'a>(pictures: &[(Entry, Facts)], labels: impl Iterator<Item = (&'a str, Split)>) -> Self {
        let classes = class_counts(labels);
        let counts = classes.iter().map(|class| class.train).filter(|&count| count > 0);
        Self {
            pictures: pictures.len(),
            imbalance: counts.minmax().into_option().map(|(least, most)| most as f64 / least as f64),
            classes,
            sizes: sizes(pictures.iter().map(|(_, facts)| facts.fingerprint.shape).collect()),
            duplicates: duplicates(pictures),
            ..Self::default()
        }
    }
}

fn class_counts<'a>(labels: impl Iterator<Item = (&'a str, Split)>) -> Vec<ClassCount> {
    let mut counts = BTreeMap::<_, [usize; 2]>::new();
    labels
        .for_each(|(label, split)| counts.entry(label).or_default()[usize::from(split == Split::Test)] += 1);
    counts.into_iter().map(|(name, [train, test])| ClassCount { name: name.into(), train, test }).collect()
}

fn sizes(mut shapes: Vec<Shape>) -> Option<Sizes> {
    shapes.sort_unstable_by_key(|shape| (shape.width * shape.height, shape.width, shape.channels));
    Some(Sizes {
        smallest: *shapes.first()?,
        median: shapes[shapes.len() / 2],
        largest: *shapes.last()?,
        distinct: shapes.iter().map(|shape| (shape.width, shape.height)).dedup().count(),
        gray: shapes.iter().filter(|shape| shape.channels == 1).count(),
    })
}

fn duplicates(pictures: &[(Entry, Facts)]) -> Vec<Duplicates> {
    let leaders = find_copies(&pictures.iter().map(|(_, facts)| &facts.fingerprint).collect_vec()).leaders();
    let sets =
        leaders.into_iter().zip(pictures).into_group_map().into_values().filter(|copies| copies.len() > 1);
    let describe = |copies: Vec<&(Entry, Facts)>| Duplicates {
        paths: copies.iter().map(|(entry, _)| entry.path.clone()).collect(),
        exact: copies.iter().map(|(_, facts)| facts.digest).all_equal(),
        crosses_split: !copies.iter().map(|(entry, _)| entry.split).all_equal(),
        conflicting_labels: !copies.iter().map(|(entry, _)| &entry.label).all_equal(),
    };
    sets.map(describe).sorted_by(|a, b| a.paths.cmp(&b.paths)).collect()
}

fn one_line(error: &ocellus_core::Error) -> String {
    [&error.cause].into_iter().chain(&error.remedy).join("; ")
}

//! What is wrong with a data set, before any training.

mod text;

use std::collections::BTreeMap;
use std::path::Path;

use itertools::Itertools;
use ocellus_artifact::Store;
use ocellus_core::{Result, Shape, Skipped};
use serde::Serialize;

use crate::assemble::classes_of;
use crate::boxes::read_with_facts;
use crate::duplicates::find_copies;
use crate::survey::{Facts, Survey};
use crate::{BoxSet, Entry, Layout, Source, Split, Suspect, holds_boxes};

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

/// Examines every picture of a source, and its boxes if it has any.
pub fn audit(source: &Source, store: &Store) -> Result<Audit> {
    if holds_boxes(source.path()) {
        return Ok(audit_boxes(source.path())?.0);
    }
    let layout = Layout::of(source);
    let paths = layout.entries.iter().map(|entry| entry.path.as_str()).collect_vec();
    let facts = Survey::new(source, &paths).examine(None, store)?;
    let (readable, unreadable): (Vec<_>, Vec<_>) = (layout.entries.iter().zip(facts))
        .map(|(entry, facts)| match facts {
            Ok(facts) => Ok((entry.clone(), facts)),
            Err(error) => Err(Skipped { path: entry.path.clone(), cause: one_line(&error) }),
        })
        .partition_result();
    let entries = || readable.iter().map(|(entry, _)| entry);
    Ok(Audit {
        layout_fault: classes_of(source, entries()).err().map(|error| one_line(&error)),
        empty_classes: layout.empty_classes.clone(),
        strays: layout.strays.iter().map(|stray| stray.path.clone()).collect(),
        unreadable,
        ..Audit::of(&readable, entries().map(|entry| (entry.label.as_str(), entry.split)))
    })
}

/// Examines every picture and box at `path`. The set comes too, so that its boxes can be drawn.
pub fn audit_boxes(path: &Path) -> Result<(Audit, BoxSet)> {
    let (set, facts) = read_with_facts(path)?;
    let dataset = &set.dataset;
    let samples = || {
        let train = dataset.train.iter().map(|sample| (sample, Split::Train));
        train.chain(dataset.test.iter().map(|sample| (sample, Split::Test)))
    };
    let entries = samples().map(|(sample, split)| Entry {
        path: sample.path.clone(),
        label: String::new(),
        split,
        folder: String::new(),
    });
    let labels = samples().flat_map(|(sample, split)| {
        sample.boxes.iter().map(move |annotation| (dataset.classes[annotation.class.index()].as_str(), split))
    });
    let audit = Audit {
        has_boxes: true,
        unreadable: dataset.skipped.clone(),
        suspects: set.suspects.clone(),
        ..Audit::of(&entries.zip(facts).collect_vec(), labels)
    };
    Ok((audit, set))
}

impl Audit {
    /// Whether something would stop training or mislead its figures. Imbalance and harmless copies do neither.
    pub fn has_faults(&self) -> bool {
        let misleads = |copies: &Duplicates| copies.crosses_split || copies.conflicting_labels;
        self.layout_fault.is_some()
            || !self.unreadable.is_empty()
            || !self.suspects.is_empty()
            || self.duplicates.iter().any(misleads)
    }

    fn of<'a>(pictures: &[(Entry, Facts)], labels: impl Iterator<Item = (&'a str, Split)>) -> Self {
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
    counts
        .into_iter()
        .map(|(name, [train, test])| ClassCount { name: name.to_owned(), train, test })
        .collect()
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

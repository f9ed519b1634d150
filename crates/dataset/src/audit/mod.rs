//! What is wrong with a data set, before any training.

mod text;

use std::collections::BTreeMap;
use std::fmt;

use itertools::Itertools;
use ocellus_artifact::Cache;
use ocellus_core::{GroupSummary, Result, Shape, Skipped};
use serde::Serialize;

use crate::assemble::classes_of;
use crate::groups::find_copies;
use crate::{Clue, Grouping, Groups, Layout, Source, Split, Survey};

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
    /// The pictures that have no class.
    pub strays: Vec<String>,
    pub unreadable: Vec<Skipped>,
    pub masks: Vec<String>,
    pub duplicates: Vec<Duplicates>,
    pub groups: GroupSummary,
    /// The test pictures that are related to a training picture.
    pub related_test_pictures: Vec<String>,
    /// The classes whose pictures are all related, so that none can be held out.
    pub untestable: Vec<String>,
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
pub fn audit(source: &Source, grouping: Grouping, cache: &dyn Cache) -> Result<Audit> {
    let layout = Layout::of(source);
    let entries = layout.entries.iter().cloned().sorted_by_key(|entry| entry.split).collect_vec();
    let survey = Survey::new(source, entries.iter().map(|entry| entry.path.clone()).collect());
    let range = survey.range(entries.partition_point(|entry| entry.split == Split::Train), cache)?;
    let (readable, unreadable) = survey.examine(entries, None, range, cache)?;
    let clues = readable.iter().map(|(entry, facts)| Clue { entry, facts }).collect_vec();
    let train_count = clues.partition_point(|clue| clue.entry.split == Split::Train);
    let labels = clues.iter().map(|clue| &clue.entry.label).unique().cloned().collect_vec();
    let groups = Groups::new(&clues, train_count, &labels, grouping);
    let unreadable =
        unreadable.0.into_iter().map(|(path, error)| Skipped { path, cause: one_line(&error) }).collect();
    let entries = || readable.iter().map(|(entry, _)| entry);
    Ok(Audit {
        layout_fault: classes_of(source, entries()).err().map(|error| one_line(&error)),
        empty_classes: layout.empty_classes.clone(),
        strays: layout.strays.iter().map(|stray| stray.path.clone()).collect(),
        masks: layout.masks.iter().map(|mask| mask.path.clone()).collect(),
        unreadable,
        ..Audit::of(&clues, groups, entries().map(|entry| (entry.label.as_str(), entry.split)))
    })
}

impl Audit {
    /// Whether something would stop training or mislead its figures. Imbalance and harmless copies do neither.
    pub fn has_faults(&self) -> bool {
        let misleads = |copies: &Duplicates| copies.crosses_split || copies.conflicting_labels;
        let is_whole = self.layout_fault.is_none() && self.unreadable.is_empty() && self.suspects.is_empty();
        !is_whole
            || !self.related_test_pictures.is_empty()
            || !self.untestable.is_empty()
            || self.duplicates.iter().any(misleads)
    }

    /// The findings on readable pictures, given the `labels` to count.
    pub fn of<'a>(pictures: &[Clue], groups: Groups, labels: impl Iterator<Item = (&'a str, Split)>) -> Self {
        let classes = class_counts(labels);
        let counts = classes.iter().map(|class| class.train).filter(|&count| count > 0);
        let test = &pictures[pictures.len() - groups.test_seen.len()..];
        let related = test.iter().zip(groups.test_seen).filter(|(_, seen)| *seen);
        let by_class = pictures.iter().map(|clue| &clue.entry.label).zip(groups.numbers).into_group_map();
        let untestable =
            by_class.into_iter().filter(|(_, groups)| groups.len() > 1 && groups.iter().all_equal());
        Self {
            pictures: pictures.len(),
            groups: groups.summary,
            related_test_pictures: related.map(|(clue, _)| clue.entry.path.clone()).collect(),
            untestable: untestable
                .map(|(label, _)| if label.is_empty() { "all pictures" } else { label }.into())
                .sorted()
                .collect(),
            imbalance: counts.minmax().into_option().map(|(least, most)| most as f64 / least as f64),
            classes,
            sizes: sizes(pictures.iter().map(|clue| clue.facts.fingerprint.shape).collect()),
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

fn duplicates(pictures: &[Clue]) -> Vec<Duplicates> {
    let sets = find_copies(&pictures.iter().map(|clue| &clue.facts.fingerprint).collect_vec()).sets();
    let describe = |set: Vec<usize>| {
        let copies = || set.iter().map(|&at| pictures[at]);
        Duplicates {
            paths: copies().map(|clue| clue.entry.path.clone()).sorted().collect(),
            exact: copies().map(|clue| clue.facts.digest).all_equal(),
            crosses_split: !copies().map(|clue| clue.entry.split).all_equal(),
            conflicting_labels: !copies().map(|clue| &clue.entry.label).all_equal(),
        }
    };
    sets.into_iter().map(describe).sorted_by(|a, b| a.paths.cmp(&b.paths)).collect()
}

fn one_line(error: &ocellus_core::Error) -> String {
    [&error.cause].into_iter().chain(&error.remedy).join("; ")
}

//! From a source and its settings to a `Dataset`.

use std::collections::HashMap;
use std::hash::Hash;

use itertools::Itertools;
use ocellus_artifact::Cache;
use ocellus_core::{ClassId, DataError, Dataset, Digest, Error, RELEASE, Result, Sample};
use ocellus_picture::{DECODER, byte_steps, range_in};

use crate::groups::{Clue, Groups};
use crate::survey::{Facts, Survey, warn_of};
use crate::{DataSettings, Entry, Layout, Selection, Source, Split, hold_out, spelling};

const LEAST_HELD_OUT_GROUPS: usize = 10;

/// Lists, selects, checks, groups and splits the pictures of a source.
///
/// The selected files are hashed on every call. A new one is decoded once, which also leaves it in the cache
/// for [`prepared`](crate::prepared), after the [`byte_steps`] of the settings' preparation.
pub fn assemble(source: &Source, settings: &DataSettings, seed: u64, cache: &dyn Cache) -> Result<Dataset> {
    settings.check()?;
    let Layout { entries, strays, masks, empty_classes } = Layout::of(source);
    empty_classes
        .iter()
        .for_each(|class| tracing::warn!("the folder `{class}` holds no pictures, so it is no class"));
    if !entries.is_empty() {
        warn_of(&strays);
    }
    let strays = [strays, masks].concat();
    let (train, test): (Vec<_>, _) = entries.into_iter().partition(|entry| entry.split == Split::Train);
    let select = |entries, selection| select(entries, selection, |entry: &Entry| entry.label.clone());
    let entries = [select(train, settings.train), select(test, settings.test)].concat();
    let classes = classes_of(source, entries.iter())?;
    spelling::lookalikes(&classes).for_each(|remark| tracing::warn!("{remark}"));
    // A wrong name is refused before any picture is read.
    positive_class(settings, &classes, &[])?;

    let survey = Survey::new(source, entries.iter().map(|entry| entry.path.clone()).collect());
    let choices = DataSettings { source: Default::default(), url: None, ..settings.clone() };
    let key =
        Digest::of_value(&("dataset", RELEASE, DECODER, choices, seed, &entries, &strays, survey.digest()));
    if let Some(dataset) = cache.get(key) {
        return Ok(dataset);
    }
    let train_count = entries.partition_point(|entry| entry.split == Split::Train);
    let range = range_in(&settings.prepare)
        .map_or_else(|| survey.range(train_count, cache), |given| Ok(Some(given)))?;
    let (members, unreadable) =
        survey.examine(&entries, Some(byte_steps(&settings.prepare).0), range, cache)?;
    if !settings.skip_unreadable {
        unreadable.refuse(source)?;
    }
    let skipped = unreadable.skipped().chain(strays).collect();
    let dataset = Dataset { skipped, range, ..split(source, &members, settings, seed)? };
    cache.put(key, &dataset)?;
    Ok(dataset)
}

/// A selected, readable picture.
type Member<'a> = (&'a Entry, Facts);

fn select<T, C: Hash + Eq>(mut items: Vec<T>, selection: Selection, class: impl Fn(&T) -> C) -> Vec<T> {
    let mut counts = HashMap::new();
    items.retain(|item| {
        selection.keeps(*counts.entry(class(item)).and_modify(|count| *count += 1).or_default())
    });
    items
}

/// The data set of `members`, among which those for training come first.
fn split(source: &Source, members: &[Member], settings: &DataSettings, seed: u64) -> Result<Dataset> {
    let classes = classes_of(source, members.iter().map(|member| member.0))?;
    let train_count = members.partition_point(|member| member.0.split == Split::Train);
    let clues = members.iter().map(|(entry, facts)| Clue { entry, facts }).collect_vec();
    let Groups { numbers, test_seen, summary: groups } =
        Groups::new(&clues, train_count, &classes, settings.group);
    let sample = |((entry, facts), group): (&Member, u32)| {
        let class = ClassId::new(classes.partition_point(|class| *class < entry.label));
        Sample { path: entry.path.clone(), digest: facts.digest, class, group, boxes: Vec::new() }
    };
    let mut train = members.iter().zip(numbers).map(sample).collect_vec();
    let mut test = train.split_off(train_count);
    let positive = positive_class(settings, &classes, &train)?;
    let test_given = !test.is_empty();
    let mut has_few_groups = false;
    if !test_given {
        let (kept, held) = hold_out(train.clone(), settings.hold_out, seed);
        has_few_groups = settings.hold_out > 0.0 && are_too_few(&held, &train);
        if !has_few_groups {
            (train, test) = (kept, select(held, settings.test, |sample| sample.class));
        }
    }
    let test_seen = if test_given { test_seen } else { vec![false; test.len()] };
    Ok(Dataset {
        classes,
        positive,
        train,
        test,
        test_given,
        test_seen,
        has_few_groups,
        groups,
        ..Dataset::default()
    })
}

/// Whether `all` samples lie in so few groups that the `held` ones would tell little.
fn are_too_few(held: &[Sample], all: &[Sample]) -> bool {
    let groups = |samples: &[Sample]| samples.iter().unique_by(|sample| sample.group).count();
    let lacks_classes = held.iter().map(|sample| sample.class).all_equal();
    3 * groups(all) <= 2 * all.len() && (groups(held) < LEAST_HELD_OUT_GROUPS || lacks_classes)
}

/// The training labels in byte order, if there are at least two and the test split has no others.
pub fn classes_of<'a>(source: &Source, entries: impl Iterator<Item = &'a Entry>) -> Result<Vec<String>> {
    source.list_fault.clone().map_or(Ok(()), Err)?;
    let (train, test): (Vec<_>, Vec<_>) = entries.partition(|entry| entry.split == Split::Train);
    let classes = train.iter().map(|entry| &entry.label).dedup().sorted().dedup().cloned().collect_vec();

    let error = match (&classes[..], test.iter().find(|entry| classes.binary_search(&entry.label).is_err())) {
        ([], _) if source.pictures().is_empty() => DataError::NoPictures,
        ([], _) => DataError::NoClasses,
        ([only], _) => DataError::OneClass { class: only.clone() },
        (_, Some(Entry { label, path, .. })) => {
            DataError::TestOnlyClass { class: label.clone(), path: path.clone(), known: classes.clone() }
        }
        _ => return Ok(classes),
    };
    Err(error.at(source.path().display()))
}

fn positive_class(settings: &DataSettings, classes: &[String], train: &[Sample]) -> Result<Option<ClassId>> {
    let Some(name) = &settings.positive else {
        let firsts = train.iter().filter(|sample| sample.class.index() == 0).count();
        return Ok((classes.len() == 2).then(|| ClassId::new(usize::from(2 * firsts >= train.len()))));
    };
    Error::require(classes.len() == 2, "positive", &format!("left out with {} classes", classes.len()))?;
    let name = spelling::label(name);
    Error::require_known("class", &name, classes).map_err(|error| error.under("positive"))?;
    Ok(Some(ClassId::new(usize::from(classes[1] == name))))
}

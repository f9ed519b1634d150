//! From a source and its settings to a `Dataset`.

use std::collections::HashMap;
use std::hash::Hash;

use itertools::Itertools;
use ocellus_artifact::Cache;
use ocellus_core::{ClassId, DataError, Dataset, Digest, Error, RELEASE, Result, Sample};
use ocellus_picture::{DECODER, byte_steps};

use crate::duplicates::Groups;
use crate::survey::{Facts, Survey};
use crate::{DataSettings, Entry, Grouping, Layout, Selection, Source, Split, hold_out, spelling};

/// Lists, selects, checks, groups and splits the pictures of a source.
///
/// The selected files are hashed on every call. A new one is decoded once, which also leaves it in the cache
/// for [`prepared`](crate::prepared), after the [`byte_steps`] of the settings' preparation.
pub fn assemble(source: &Source, settings: &DataSettings, seed: u64, cache: &dyn Cache) -> Result<Dataset> {
    settings.check()?;
    let Layout { entries, strays, empty_classes } = Layout::of(source);
    empty_classes
        .iter()
        .for_each(|class| tracing::warn!("the folder `{class}` holds no pictures, so it is no class"));
    if let (Some(stray), false) = (strays.first(), entries.is_empty()) {
        let (count, example) = (strays.len(), &stray.path);
        tracing::warn!("{count} pictures lie in no class folder and are left out, such as {example}");
    }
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
    let (members, unreadable) = survey.examine(&entries, Some(byte_steps(&settings.prepare).0), cache)?;
    if !settings.skip_unreadable {
        unreadable.refuse(source)?;
    }
    let skipped = unreadable.skipped().chain(strays).collect();
    let dataset = Dataset { skipped, ..split(source, &members, settings, seed)? };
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
    let Groups { numbers, test_seen } = groups(members, train_count, settings.group);
    let sample = |((entry, facts), group): (&Member, u32)| {
        let class = ClassId::new(classes.partition_point(|class| *class < entry.label));
        Sample { path: entry.path.clone(), digest: facts.digest, class, group, boxes: Vec::new() }
    };
    let mut train = members.iter().zip(numbers).map(sample).collect_vec();
    let mut test = train.split_off(train_count);
    let positive = positive_class(settings, &classes, &train)?;
    let test_given = !test.is_empty();
    if !test_given {
        (train, test) = hold_out(train, settings.hold_out, seed);
        test = select(test, settings.test, |sample| sample.class);
    }
    let test_seen = if test_given { test_seen } else { vec![false; test.len()] };
    Ok(Dataset { classes, positive, train, test, test_given, test_seen, skipped: Vec::new() })
}

fn groups(members: &[Member], train_count: usize, grouping: Grouping) -> Groups {
    let fingerprints = members.iter().map(|member| &member.1.fingerprint).collect_vec();
    let folders = members.iter().map(|member| member.0.folder.as_str());
    match grouping {
        Grouping::Duplicates => Groups::of_copies(&fingerprints, train_count, &[]),
        Grouping::Folder => Groups::of_copies(&fingerprints, train_count, &folders.collect_vec()),
        Grouping::None => Groups::singletons(members.len(), train_count),
    }
}

/// The training labels in byte order, if there are at least two and the test split has no others.
pub fn classes_of<'a>(source: &Source, entries: impl Iterator<Item = &'a Entry>) -> Result<Vec<String>> {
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

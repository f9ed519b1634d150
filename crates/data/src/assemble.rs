//! From a source and its settings to a `Dataset`.

use std::collections::HashMap;
use std::hash::Hash;

use itertools::Itertools;
use ocellus_artifact::Store;
use ocellus_core::{ClassId, Dataset, Digest, Error, Result, Sample, Skipped, nearest};

use crate::decode::DECODER;
use crate::duplicates::Groups;
use crate::survey::{Facts, Survey};
use crate::{
    DataSettings, Entry, Grouping, Layout, Selection, Source, Split, byte_steps, hold_out, spelling,
};

/// Lists, selects, checks, groups and splits the pictures of a source.
///
/// The selected files are hashed on every call. A new one is decoded once, which also leaves it in the store
/// for [`prepared`](crate::prepared), after the [`byte_steps`] of the settings' preparation.
pub fn assemble(source: &Source, settings: &DataSettings, seed: u64, store: &Store) -> Result<Dataset> {
    settings.check()?;
    let Layout { entries, strays, empty_classes } = Layout::of(source);
    empty_classes
        .iter()
        .for_each(|class| tracing::warn!("the folder `{class}` holds no pictures, so it is no class"));
    if let (Some(stray), false) = (strays.first(), entries.is_empty()) {
        tracing::warn!(
            "{} pictures lie in no class folder and are left out, such as {}",
            strays.len(),
            stray.path
        );
    }
    let (train, test): (Vec<_>, _) = entries.into_iter().partition(|entry| entry.split == Split::Train);
    let select = |entries, selection| select(entries, selection, |entry: &Entry| entry.label.clone());
    let entries = [select(train, settings.train), select(test, settings.test)].concat();
    let classes = classes_of(source, entries.iter())?;
    spelling::lookalikes(&classes).for_each(|remark| tracing::warn!("{remark}"));
    // A wrong name is refused before any picture is read.
    positive_class(settings, &classes, &[])?;

    let survey = Survey::new(source, &entries.iter().map(|entry| entry.path.as_str()).collect_vec());
    let choices = DataSettings { source: Default::default(), url: None, ..settings.clone() };
    let key = Digest::of_value(&("dataset", DECODER, choices, seed, &entries, &strays, survey.digest()));
    if let Some(dataset) = store.get(key) {
        return Ok(dataset);
    }
    let facts = survey.examine(Some(byte_steps(&settings.prepare).0), store)?;
    let (members, unreadable): (Vec<_>, Vec<_>) = (entries.iter().zip(facts))
        .map(|(entry, facts)| facts.map(|facts| Member { entry, facts }).map_err(|error| (entry, error)))
        .partition_result();
    if !unreadable.is_empty() && !settings.skip_unreadable {
        return Err(unreadable_error(source, &unreadable));
    }
    let skip = |(entry, error): (&Entry, Error)| Skipped { path: entry.path.clone(), cause: error.cause };
    let skipped = unreadable.into_iter().map(skip).chain(strays).collect();
    let dataset = Dataset { skipped, ..split(source, &members, settings, seed)? };
    store.put(key, &dataset)?;
    Ok(dataset)
}

/// A selected, readable picture.
struct Member<'a> {
    entry: &'a Entry,
    facts: Facts,
}

fn select<T, C: Hash + Eq>(mut items: Vec<T>, selection: Selection, class: impl Fn(&T) -> C) -> Vec<T> {
    let mut counts = HashMap::new();
    items.retain(|item| {
        selection.keeps(*counts.entry(class(item)).and_modify(|count| *count += 1).or_default())
    });
    items
}

/// The data set of `members`, among which those for training come first.
fn split(source: &Source, members: &[Member], settings: &DataSettings, seed: u64) -> Result<Dataset> {
    let classes = classes_of(source, members.iter().map(|member| member.entry))?;
    let train_count = members.partition_point(|member| member.entry.split == Split::Train);
    let Groups { numbers, test_seen } = groups(members, train_count, settings.group);
    let sample = |(member, group): (&Member, u32)| Sample {
        path: member.entry.path.clone(),
        digest: member.facts.digest,
        class: ClassId::new(classes.partition_point(|class| *class < member.entry.label)),
        group,
        boxes: Vec::new(),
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
    let fingerprints = members.iter().map(|member| &member.facts.fingerprint).collect_vec();
    let folders = members.iter().map(|member| member.entry.folder.as_str());
    match grouping {
        Grouping::Duplicates => Groups::of_copies(&fingerprints, train_count, &[]),
        Grouping::Folder => Groups::of_copies(&fingerprints, train_count, &folders.collect_vec()),
        Grouping::None => Groups::singletons(members.len(), train_count),
    }
}

/// The training labels in byte order, if there are at least two and the test split has no others.
pub(crate) fn classes_of<'a>(
    source: &Source,
    entries: impl Iterator<Item = &'a Entry>,
) -> Result<Vec<String>> {
    let (train, test): (Vec<_>, Vec<_>) = entries.partition(|entry| entry.split == Split::Train);
    let classes = train.iter().map(|entry| &entry.label).dedup().sorted().dedup().cloned().collect_vec();
    let arrange = "give each class a folder of its pictures, as in cat/1.jpg and dog/2.jpg";
    let error = match (&classes[..], test.iter().find(|entry| classes.binary_search(&entry.label).is_err())) {
        ([], _) if source.pictures().is_empty() => Error::new("there are no pictures").remedy(arrange),
        ([], _) => Error::new("no training picture has a class").remedy(arrange),
        ([only], _) => Error::new(format!("only the class `{only}` has training pictures, and it takes two"))
            .remedy(arrange),
        (_, Some(Entry { label, path, .. })) => {
            let guess = nearest(label, classes.iter().map(String::as_str));
            Error::new(format!("the class `{label}` of {path} has no training pictures"))
                .remedy(guess.unwrap_or_else(|| "add some, or take the class out of the test split".into()))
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
    let index = classes.iter().position(|class| *class == spelling::label(name)).ok_or_else(|| {
        Error::setting("positive", format!("there is no class `{name}`"))
            .remedy(format!("the classes are `{}`", classes.join("` and `")))
    })?;
    Ok(Some(ClassId::new(index)))
}

pub(crate) fn unreadable_error(source: &Source, unreadable: &[(&Entry, Error)]) -> Error {
    let mut lines =
        unreadable.iter().map(|(entry, error)| format!("  {}: {}", source.locate(&entry.path), error.cause));
    let remedies = unreadable.iter().filter_map(|(_, error)| error.remedy.as_deref()).unique();
    let skip = "mend or remove these files, or leave them out with `skip_unreadable = true` under [data]";
    Error::new(format!("{} of the pictures cannot be read:\n{}", unreadable.len(), lines.join("\n")))
        .remedy(remedies.chain([skip]).join("\n"))
}

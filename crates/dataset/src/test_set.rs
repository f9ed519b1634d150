//! Labelled pictures to test a saved model on.

use std::collections::HashSet;

use itertools::Itertools;
use ocellus_artifact::{Cache, ModelFile};
use ocellus_core::{ClassId, DataError, Dataset, Prepare, Result, Sample};

use crate::{Clue, Entry, Grouping, Groups, Layout, Source, Split, Survey};

/// How to read the pictures that a model is tested on.
#[derive(Clone, Copy, Default)]
pub struct TestSettings {
    pub group: Grouping,
    pub skip_unreadable: bool,
}

/// A source's test split, or all of it if it has none, with its labels matched to `classes` by name. Some
/// classes may be absent. `steps` are the ones that the pictures will be [`prepared`](crate::prepared) with.
///
/// A picture counts as seen if it is related to one in the source, of either split, that `model` was trained on.
pub fn test_set(
    source: &Source,
    model: &ModelFile,
    classes: &[String],
    steps: &[Prepare],
    settings: TestSettings,
    cache: &dyn Cache,
) -> Result<Dataset> {
    source.list_fault.clone().map_or(Ok(()), Err)?;
    let layout = Layout::of(source);
    let wanted = if layout.has_test() { Split::Test } else { Split::Train };
    let (tested, others): (Vec<_>, Vec<_>) = layout.entries.iter().partition(|entry| entry.split == wanted);
    tested.iter().try_for_each(|entry| class_of(source, entry, classes).map(drop))?;
    let examine = |entries: &[&Entry]| {
        let survey = Survey::new(source, entries.iter().map(|entry| entry.path.clone()).collect());
        survey.examine(0..entries.len(), Some(steps), None, cache)
    };
    let ((readable, unreadable), (known, _)) = (examine(&tested)?, examine(&others)?);
    if !settings.skip_unreadable {
        unreadable.refuse(source)?;
    }
    (!readable.is_empty())
        .ok_or_else(|| DataError::NoTestPictures { classes: classes.to_vec() }.at(source.path().display()))?;

    let known = known.iter().filter(|(_, facts)| model.has_seen(facts.digest));
    let known = known.map(|(at, facts)| Clue { entry: others[*at], facts }).collect_vec();
    let first = known.len();
    let clues = known
        .into_iter()
        .chain(readable.iter().map(|(at, facts)| Clue { entry: tested[*at], facts }))
        .collect_vec();
    let groups = Groups::new(&clues, if first == 0 { clues.len() } else { first }, classes, settings.group);
    let grouped = || clues.iter().zip(groups.numbers.iter().copied());
    let seen: HashSet<_> =
        grouped().filter(|(clue, _)| model.has_seen(clue.facts.digest)).map(|it| it.1).collect();
    let sample = |(Clue { entry, facts }, group): (&Clue, u32)| {
        let (path, class) = (entry.path.clone(), class_of(source, entry, classes)?);
        Ok(Sample { path, digest: facts.digest, class, group, boxes: Vec::new() })
    };
    let test: Vec<_> = grouped().skip(first).map(sample).collect::<Result<_>>()?;
    let test_seen = test.iter().map(|sample| seen.contains(&sample.group)).collect();
    let skipped = unreadable.skipped().chain(layout.strays.iter().chain(&layout.masks).cloned()).collect();
    let (classes, groups) = (classes.to_vec(), groups.summary);
    Ok(Dataset { classes, test, test_given: true, test_seen, groups, skipped, ..Dataset::default() })
}

fn class_of(source: &Source, entry: &Entry, classes: &[String]) -> Result<ClassId> {
    classes.iter().position(|class| *class == entry.label).map(ClassId::new).ok_or_else(|| {
        DataError::UnknownClass { class: entry.label.clone(), known: classes.to_vec() }
            .at(source.locate(&entry.path))
    })
}

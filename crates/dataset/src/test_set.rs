//! Labelled pictures to test a saved model on.

use itertools::Itertools;
use ocellus_artifact::Cache;
use ocellus_core::{ClassId, DataError, Dataset, Prepare, Result, Sample};

use crate::{Entry, Facts, Layout, Source, Split, Survey};

/// A source's test split, or all of it if it has none, with its labels matched to `classes` by name. Some
/// classes may be absent. `steps` are the ones that the pictures will be [`prepared`](crate::prepared) with.
pub fn test_set(
    source: &Source,
    classes: &[String],
    steps: &[Prepare],
    skip_unreadable: bool,
    cache: &dyn Cache,
) -> Result<Dataset> {
    let layout = Layout::of(source);
    let wanted = if layout.has_test() { Split::Test } else { Split::Train };
    let entries = layout.entries.iter().filter(|entry| entry.split == wanted).collect_vec();
    let labels: Vec<_> = entries.iter().map(|entry| class_of(source, entry, classes)).try_collect()?;
    let survey = Survey::new(source, entries.iter().map(|entry| entry.path.clone()).collect());
    let (readable, unreadable) =
        survey.examine(itertools::izip!(entries, labels, 0..), Some(steps), cache)?;
    if !skip_unreadable {
        unreadable.refuse(source)?;
    }
    let sample = |((entry, class, group), facts): ((&Entry, _, _), Facts)| {
        let (path, boxes) = (entry.path.clone(), Vec::new());
        Sample { path, digest: facts.digest, class, group, boxes }
    };
    let test = readable.into_iter().map(sample).collect_vec();
    (!test.is_empty())
        .ok_or_else(|| DataError::NoTestPictures { classes: classes.to_vec() }.at(source.path().display()))?;
    let skipped = unreadable.skipped().chain(layout.strays.iter().cloned()).collect();
    Ok(Dataset { classes: classes.to_vec(), test, test_given: true, skipped, ..Dataset::default() })
}

fn class_of(source: &Source, entry: &Entry, classes: &[String]) -> Result<ClassId> {
    classes.iter().position(|class| *class == entry.label).map(ClassId::new).ok_or_else(|| {
        DataError::UnknownClass { class: entry.label.clone(), known: classes.to_vec() }
            .at(source.locate(&entry.path))
    })
}

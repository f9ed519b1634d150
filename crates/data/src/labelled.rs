//! Labelled pictures to test a saved model on.

use itertools::Itertools;
use ocellus_artifact::Store;
use ocellus_core::{ClassId, Dataset, Error, Prepare, Result, Sample, Skipped, nearest};

use crate::assemble::unreadable_error;
use crate::survey::Survey;
use crate::{Entry, Layout, Source, Split};

/// A source's test split, or all of it if it has none, with its labels matched to `classes` by name. Some
/// classes may be absent. `steps` are the ones that the pictures will be [`prepared`](crate::prepared) with.
pub fn test_set(
    source: &Source,
    classes: &[String],
    steps: &[Prepare],
    skip_unreadable: bool,
    store: &Store,
) -> Result<Dataset> {
    let layout = Layout::of(source);
    let wanted = if layout.has_test() { Split::Test } else { Split::Train };
    let entries = layout.entries.iter().filter(|entry| entry.split == wanted).collect_vec();
    let labels: Vec<_> = entries.iter().map(|entry| class_of(source, entry, classes)).try_collect()?;
    let paths = entries.iter().map(|entry| entry.path.as_str()).collect_vec();
    let facts = Survey::new(source, &paths).examine(Some(steps), store)?;
    let outcomes = itertools::izip!(entries, labels, facts, 0..).map(|(entry, class, facts, group)| {
        let digest = facts.map_err(|error| (entry, error))?.digest;
        Ok(Sample { path: entry.path.clone(), digest, class, group, boxes: Vec::new() })
    });
    let (test, unreadable): (Vec<_>, Vec<_>) = outcomes.partition_result();
    if !unreadable.is_empty() && !skip_unreadable {
        return Err(unreadable_error(source, &unreadable));
    }
    if test.is_empty() {
        return Err(Error::new("there are no labelled pictures")
            .at(source.path().display())
            .remedy(format!("put them in a folder per class: {}", classes.join(", "))));
    }
    let skip = |(entry, error): (&Entry, Error)| Skipped { path: entry.path.clone(), cause: error.cause };
    let skipped = unreadable.into_iter().map(skip).chain(layout.strays.iter().cloned()).collect();
    Ok(Dataset { classes: classes.to_vec(), test, test_given: true, skipped, ..Dataset::default() })
}

fn class_of(source: &Source, entry: &Entry, classes: &[String]) -> Result<ClassId> {
    classes.iter().position(|class| *class == entry.label).map(ClassId::new).ok_or_else(|| {
        let guess = nearest(&entry.label, classes.iter().map(String::as_str));
        Error::new(format!("the model knows no class `{}`, only {}", entry.label, classes.join(", ")))
            .at(source.locate(&entry.path))
            .remedy(guess.unwrap_or_else(|| "rename the class, or take it out".into()))
    })
}

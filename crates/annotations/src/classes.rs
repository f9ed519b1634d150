//! Telling data with boxes from folders of classes.

use std::collections::HashSet;
use std::path::Path;

use ocellus_core::{DataError, Result};
use ocellus_dataset::spelling::folded;
use ocellus_dataset::{Layout, Resolver, Source, Split, names};

use crate::collect::{BoxFile, box_files};
use crate::formats;
use crate::scope::{Scope, is_one_file};

/// Whether `path` is a box file, or a folder or archive with some in it. Broken ones count unless there are classes.
pub fn holds_boxes(path: &Path) -> bool {
    Scope::open(path).is_ok_and(|scope| match box_labels(&scope) {
        Some(labels) => !labels.is_empty() || !has_classes(&scope.source, &labels),
        None => false,
    })
}

/// [`Source::open`] for a classifier. Data that has boxes in place of classes is refused, with the command for it.
pub fn open_classes(path: &Path) -> Result<Source> {
    let scope = Scope::open(path)?;
    let shown = path.display().to_string();
    let quoted = shlex::try_quote(&shown).unwrap_or_default();
    match box_labels(&scope) {
        Some(labels) if is_one_file(path) || !has_classes(&scope.source, &labels) => {
            return Err(DataError::BoxesForClasses { path: quoted.into() }.at(&shown));
        }
        Some(labels) if !labels.is_empty() => {
            tracing::warn!(
                "the folders are taken as classes; for the boxes, use `ocellus train --boxes {quoted}`"
            );
        }
        _ => {}
    }
    if is_one_file(path) { Source::open(path) } else { Ok(scope.source) }
}

/// The folded labels of all boxes that can be read. None without boxes and without broken box files.
fn box_labels(Scope { source, files, settings }: &Scope) -> Option<HashSet<String>> {
    let resolver = Resolver::new(source);
    let files = box_files(source, files, &formats::all(source, &resolver, settings.as_deref()));
    let boxes = files.iter().flat_map(|file| &file.reading.records).flat_map(|record| &record.boxes);
    let labels: HashSet<_> = boxes.map(|it| &it.label).collect();
    (!labels.is_empty() || files.iter().any(BoxFile::has_faults))
        .then(|| labels.iter().map(|it| folded(it)).collect())
}

/// Under `images`, folders are more likely splits or cameras, unless the boxes have their names.
fn has_classes(source: &Source, labels: &HashSet<String>) -> bool {
    let entries = Layout::of(source).entries;
    let classes: HashSet<_> =
        entries.iter().filter(|it| it.split == Split::Train).map(|it| folded(&it.label)).collect();
    let is_export = entries.iter().any(|it| names::parent(&it.path).split('/').any(names::is_picture_folder));
    classes.len() > 1 && (!is_export || !classes.is_disjoint(labels))
}

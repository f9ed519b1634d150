//! A CSV of path and label, with optional columns for the split and the group.

use std::collections::BTreeMap;

use ocellus_core::{At, DataError, Result};

use super::{Resolver, Source};
use crate::{Column, Entry, Row, Split, Table, names, text};

/// The rows of the list that `source` lies beside, in byte order of path.
pub fn read(source: &Source) -> Result<Vec<Entry>> {
    let table = Table::parse(&text(&source.read(source.name())?)?, &[Column::Path, Column::Label])?;
    let resolver = Resolver::new(source);
    // In a table of boxes a picture has many rows, and their labels are not the picture's.
    let has_boxes = table.has(Column::X) && table.has(Column::Y);
    let mut entries = BTreeMap::new();
    for row in table.rows() {
        let entry = entry(&row, has_boxes, source.name(), &resolver).at(format_args!("line {}", row.line))?;
        let (line, earlier) = entries.entry(entry.path.clone()).or_insert_with(|| (row.line, entry.clone()));
        let conflict =
            || DataError::ConflictingRows { first: *line, second: row.line, path: entry.path.clone() };
        (*earlier == entry).ok_or_else(conflict)?;
    }
    Ok(entries.into_values().map(|(_, entry)| entry).collect())
}

fn entry(row: &Row, has_boxes: bool, list: &str, resolver: &Resolver) -> Result<Entry> {
    let written = row.filled(Column::Path)?;
    // A picture that is not found stays in, to be reported among the unreadable ones.
    let path = resolver.find(list, written).unwrap_or_else(|| names::tidy(written));
    let label = if has_boxes { "boxes" } else { row.filled(Column::Label)? }.to_owned();
    let folder = Some(names::parent(&path)).filter(|folder| names::file_name(folder) != label);
    let folder = folder.unwrap_or_default().to_owned();
    Ok(Entry { split: row.split()?.unwrap_or(Split::Train), path, label, folder, group: row.group() })
}

//! A CSV of path and label, with an optional column for the split.

use std::collections::BTreeMap;

use ocellus_core::{At, Error, Result};

use super::{Finder, Source, names};
use crate::layout::{Entry, Split};
use crate::table::{Column, Row, Table, text};

/// The rows of the list that `source` lies beside, in byte order of path.
pub fn read(source: &Source) -> Result<Vec<Entry>> {
    let table = Table::parse(&text(&source.read(source.name())?)?, &[Column::Path, Column::Label])?;
    let finder = Finder::new(source);
    // In a table of boxes a picture has many rows, and their labels are not the picture's.
    let has_boxes = table.has(Column::X) && table.has(Column::Y);
    let mut entries = BTreeMap::new();
    for row in table.rows() {
        let entry = entry(&row, has_boxes, source.name(), &finder).at(format_args!("line {}", row.line))?;
        let (line, earlier) = entries.entry(entry.path.clone()).or_insert_with(|| (row.line, entry.clone()));
        if *earlier != entry {
            let cause =
                format!("lines {line} and {} give {} different labels or splits", row.line, entry.path);
            return Err(Error::new(cause).remedy("keep one row for each picture"));
        }
    }
    Ok(entries.into_values().map(|(_, entry)| entry).collect())
}

fn entry(row: &Row, has_boxes: bool, list: &str, finder: &Finder) -> Result<Entry> {
    let written = row.filled(Column::Path)?;
    // A picture that is not found stays in, to be reported among the unreadable ones.
    let path = finder.find(list, written).unwrap_or_else(|| names::tidy(written));
    let label = if has_boxes { "boxes" } else { row.filled(Column::Label)? }.to_owned();
    let folder = Some(names::parent(&path)).filter(|folder| names::file_name(folder) != label);
    let folder = folder.unwrap_or_default().to_owned();
    Ok(Entry { split: row.split()?.unwrap_or(Split::Train), path, label, folder })
}

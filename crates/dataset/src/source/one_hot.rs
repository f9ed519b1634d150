//! Roboflow's `_classes.csv`: beside the pictures of each split, a table with a column of 0 and 1 for each class.

use itertools::Itertools;
use ocellus_core::{At, DataError, Result};

use super::{Resolver, Source};
use crate::{Column, Entry, Row, Split, Table, names, number, text};

const NAME: &str = "_classes.csv";
/// Roboflow's column for the pictures that have no class.
const UNLABELLED: &str = "unlabeled";

/// The labelled pictures in byte order of path, if there are such tables among the `files`.
pub fn read(source: &Source, files: &[String]) -> Option<Result<Vec<Entry>>> {
    let resolver = Resolver::new(source);
    let files = files.iter().filter(|file| names::file_name(file).eq_ignore_ascii_case(NAME));
    let tables =
        files.filter_map(|file| entries(source, file, &resolver).at(source.locate(file)).transpose());
    let tables = tables.collect::<Result<Vec<_>>>();
    let mut entries = match tables {
        Ok(tables) if tables.is_empty() => return None,
        Ok(tables) => tables.concat(),
        Err(error) => return Some(Err(error)),
    };
    entries.sort_by(|a, b| a.path.cmp(&b.path));
    entries.dedup();
    // A lone split is all that there is, whatever its name.
    if entries.iter().map(|entry| entry.split).all_equal() {
        entries.iter_mut().for_each(|entry| entry.split = Split::Train);
    }
    Some(Ok(entries))
}

/// None if the file is a table of another kind.
fn entries(source: &Source, file: &str, resolver: &Resolver) -> Result<Option<Vec<Entry>>> {
    let table = Table::parse(&text(&source.read(file)?)?, &[Column::Path])?;
    if table.has(Column::Label) && table.rows().all(|row| class(&row).is_err()) {
        return Ok(None);
    }
    let folder = names::parent(file);
    let entry = |row: &Row| {
        let written = row.filled(Column::Path)?;
        let path =
            resolver.find(file, written).unwrap_or_else(|| names::tidy(&format!("{folder}/{written}")));
        let split = Split::named(names::file_name(folder)).unwrap_or(Split::Train);
        Ok::<_, ocellus_core::Error>(class(row)?.map(|class| Entry::new(&path, class, split)))
    };
    table
        .rows()
        .map(|row| entry(&row).at(format_args!("line {}", row.line)))
        .flatten_ok()
        .try_collect()
        .map(Some)
}

fn class(row: &Row) -> Result<Option<String>> {
    let mut classes = Vec::new();
    for (heading, cell) in
        row.cells_beside(Column::Path).filter(|(heading, cell)| !heading.is_empty() && !cell.is_empty())
    {
        if number(cell)? != 0.0 && !heading.eq_ignore_ascii_case(UNLABELLED) {
            classes.push(heading.to_owned());
        }
    }
    if classes.len() > 1 { Err(DataError::SeveralClasses { classes }.into()) } else { Ok(classes.pop()) }
}

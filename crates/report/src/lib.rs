//! Shows what a run found. Nothing here computes a metric or knows a family.
//!
//! `sections` turns results into a `document`, which is plain data; `draw` gives each of its figures a file;
//! `html` and `markdown` then write the same document twice. A new kind of result needs one more section.

mod captions;
mod document;
mod draw;
mod figures;
mod html;
mod markdown;
mod sections;
#[cfg(test)]
mod tests;
mod text;

use comfy_table::{CellAlignment, presets};
use itertools::Itertools;
use ocellus_core::{Figures, Result, Results};

pub use crate::captions::captioned;
use crate::document::Table;
use crate::figures::draw_figures;
use crate::text::printable;

/// The report's files by relative path: `report.html`, which stands alone, then `report.md` and `figures/*`.
pub fn render(results: &Results, figures: &Figures) -> Result<Vec<(String, Vec<u8>)>> {
    let mut document = sections::document(results, figures);
    draw_figures(&mut document)?;
    let mut files = vec![
        ("report.html".to_owned(), html::page(&document).into_bytes()),
        ("report.md".to_owned(), markdown::page(&document).into_bytes()),
    ];
    let figures = document.figures_mut().map(|(_, figure)| std::mem::take(&mut figure.file));
    files.extend(figures.map(|file| (file.path, file.bytes)));
    Ok(files)
}

/// The headline figures as plain tables for a terminal, and the advice on them, without a final line break.
pub fn summary(results: &Results) -> String {
    let tables = sections::headline_tables(results);
    let advice = advice(results).iter().map(|line| format!("- {line}")).join("\n");
    let tables = tables.iter().filter(|table| !table.rows.is_empty()).map(plain);
    tables.chain([advice]).filter(|part| !part.is_empty()).join("\n\n")
}

/// All that the report warns of or advises, as lines for a terminal.
pub fn advice(results: &Results) -> Vec<String> {
    sections::advice(results).iter().map(|line| printable(line)).collect()
}

fn plain(table: &Table) -> String {
    let mut plain = comfy_table::Table::new();
    plain.load_style(presets::NOTHING).set_header(&table.header);
    plain.add_rows(table.rows.iter().map(|row| row.iter().map(|cell| printable(cell))));
    for (index, column) in plain.column_iter_mut().enumerate() {
        column.set_padding((0, 2));
        if index >= table.text_columns {
            column.set_cell_alignment(CellAlignment::Right);
        }
    }
    plain.trim_fmt()
}

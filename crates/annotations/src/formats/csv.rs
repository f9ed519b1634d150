//! Boxes as rows of a CSV: `image,label,x,y,width,height`, or with `xmin,ymin,xmax,ymax`.

use ocellus_core::Result;
use ocellus_dataset::{Column, Row, Table, number};

use crate::format::Format;
use crate::geometry::{between, four, sized};
use crate::reading::{Parsed, Reading, is_yes};
use crate::record::Record;

const SIZED: [Column; 4] = [Column::X, Column::Y, Column::Width, Column::Height];
const CORNERS: [Column; 4] = [Column::X, Column::Y, Column::Right, Column::Bottom];

pub struct Csv;

impl Format for Csv {
    fn name(&self) -> &'static str {
        "CSV"
    }

    fn extensions(&self) -> &'static [&'static str] {
        &["csv", "tsv", "txt", "dat", "lst", "info", "idx"]
    }

    fn read(&self, text: &str, reading: &mut Reading) -> Result<bool> {
        // Beside corners, a width and a height are the picture's.
        let parse = |columns: [Column; 4]| {
            Some((Table::parse(text, &[&[Column::Path], &columns[..]].concat()).ok()?, columns))
        };
        let table = text.lines().any(could_be_header).then(|| parse(CORNERS).or_else(|| parse(SIZED)));
        let Some((table, columns)) = table.flatten() else { return Ok(false) };
        for row in table.rows() {
            let line = row.line as usize;
            let head = row.filled(Column::Path).and_then(|picture| Ok((picture, row.split()?, row.group())));
            let Some((picture, split, group)) = reading.keep(line, head) else { continue };
            if reading
                .records
                .last()
                .is_none_or(|it| (&*it.picture, it.split, &it.group) != (picture, split, &group))
            {
                reading.records.push(Record { split, group, ..Record::of(picture) });
            }
            // A row without numbers is a picture without objects.
            if columns.iter().any(|&column| !row.text(column).is_empty()) {
                reading.add(line, parse_box(&row, columns));
            }
        }
        Ok(true)
    }
}

/// Spares each of YOLO's many files the search for a header.
fn could_be_header(line: &str) -> bool {
    line.split([',', ';', '\t', '|']).filter(|cell| number(cell).is_err()).count() > SIZED.len()
}

fn parse_box<'a>(row: &'a Row, columns: [Column; 4]) -> Parsed<'a> {
    let numbers = four(columns, |column| row.number(column))?;
    let rect = if columns == CORNERS { between(numbers) } else { sized(numbers) };
    Ok((row.text(Column::Label), rect, is_yes(row.text(Column::Ignored))))
}

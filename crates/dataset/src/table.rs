//! CSV files as people and spreadsheets save them.

use std::borrow::Cow;
use std::collections::HashMap;

use csv::StringRecord;
use itertools::Itertools;
use ocellus_core::{DataError, Result};

use crate::{Split, names};

const SEPARATORS: [u8; 4] = *b",;\t|";
/// The header is looked for among this many rows, since a title may stand above it.
const HEADER_ROWS: usize = 30;
const FORMULA_STARTS: [char; 6] = ['=', '+', '-', '@', '\t', '\r'];

/// Rows whose cells are found by the meaning of their column.
pub struct Table {
    columns: HashMap<Column, usize>,
    header: StringRecord,
    records: Vec<StringRecord>,
    separator: u8,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Column {
    Path,
    Label,
    Split,
    Group,
    X,
    Y,
    Width,
    Height,
    Right,
    Bottom,
    Ignored,
}

/// The headings of each column, the preferred one first, without case, spaces or punctuation.
const HEADINGS: [(Column, &str); 11] = [
    (
        Column::Path,
        "path filepath imagepath image filename file imagename imagefile picture photo img imageid id",
    ),
    (Column::Label, "label class classname labelname category labels target classid"),
    (Column::Split, "split subset set dataset partition"),
    (Column::Group, "group groupid groupname groups"),
    (Column::X, "x xmin left x1 bboxx"),
    (Column::Y, "y ymin top y1 bboxy"),
    (Column::Width, "bboxwidth width w"),
    (Column::Height, "bboxheight height h"),
    (Column::Right, "xmax right x2"),
    (Column::Bottom, "ymax bottom y2"),
    (Column::Ignored, "ignored ignore difficult iscrowd"),
];

impl Table {
    /// Reads a table that has the `required` columns. A list of path and label needs no header.
    pub fn parse(text: &str, required: &[Column]) -> Result<Self> {
        let with_header =
            SEPARATORS.iter().find_map(|&separator| Self::with_header(text, separator, required));
        let without = || SEPARATORS.iter().find_map(|&separator| Self::without_header(text, separator));
        let table =
            with_header.or_else(|| without().filter(|it| required.iter().all(|&column| it.has(column))));
        let wanted = required.iter().map(|column| column.heading()).join(",");
        Ok(table.ok_or(DataError::NoHeader { wanted })?)
    }

    pub fn has(&self, column: Column) -> bool {
        self.columns.contains_key(&column)
    }

    pub fn rows(&self) -> impl Iterator<Item = Row<'_>> {
        let line = |record: &StringRecord| record.position().map_or(0, csv::Position::line);
        self.records.iter().map(move |record| Row { line: line(record), record, table: self })
    }

    fn with_header(text: &str, separator: u8, required: &[Column]) -> Option<Self> {
        let mut records = records(text, separator);
        let (columns, header) = (records.by_ref().take(HEADER_ROWS))
            .map(|record| (columns_of(&record), record))
            .find(|(columns, _)| required.iter().all(|column| columns.contains_key(column)))?;
        // Files that were joined repeat their header.
        let records = records.filter(|record| *record != header).collect();
        Some(Self { columns, header, records, separator })
    }

    fn without_header(text: &str, separator: u8) -> Option<Self> {
        let records: Vec<_> = records(text, separator).collect();
        let first = records.first().filter(|first| (2..=3).contains(&first.len()))?;
        let path = first.iter().take(2).position(names::is_picture)?;
        let columns = HashMap::from([(Column::Path, path), (Column::Label, 1 - path), (Column::Split, 2)]);
        Some(Self { columns, header: StringRecord::new(), records, separator })
    }
}

impl Column {
    fn heading(self) -> &'static str {
        let headings = HEADINGS.iter().find(|(column, _)| *column == self).map_or("", |(_, all)| all);
        headings.split(' ').next().unwrap_or_default().trim_prefix("bbox")
    }
}

pub struct Row<'a> {
    pub line: u64,
    record: &'a StringRecord,
    table: &'a Table,
}

impl Row<'_> {
    /// Empty if the table or the row lacks the column.
    pub fn text(&self, column: Column) -> &str {
        let cell =
            self.table.columns.get(&column).and_then(|&index| self.record.get(index)).unwrap_or_default();
        cell.strip_prefix('\'').filter(|rest| is_formula(rest)).unwrap_or(cell)
    }

    /// The cells of the other columns, each after its heading.
    pub fn cells_beside(&self, column: Column) -> impl Iterator<Item = (&str, &str)> {
        let own = self.table.columns.get(&column).copied();
        let cells = self.table.header.iter().zip(self.record).enumerate();
        cells.filter(move |(index, _)| Some(*index) != own).map(|(_, cell)| cell)
    }

    pub fn filled(&self, column: Column) -> Result<&str> {
        Some(self.text(column))
            .filter(|text| !text.is_empty())
            .ok_or_else(|| DataError::EmptyCell { column: column.heading() }.into())
    }

    pub fn number(&self, column: Column) -> Result<f32> {
        let text = self.filled(column)?;
        let could_be_thousands = text.rsplit_once(',').is_some_and(|(_, digits)| digits.len() == 3);
        let has_decimal_comma = self.table.separator == b';' || !could_be_thousands;
        number(&if has_decimal_comma { text.replace(',', ".") } else { text.to_owned() })
    }

    /// Letter case does not tell groups apart.
    pub fn group(&self) -> String {
        crate::spelling::label(self.text(Column::Group)).to_lowercase()
    }

    pub fn split(&self) -> Result<Option<Split>> {
        let text = self.text(Column::Split);
        match Split::named(text) {
            None if !text.is_empty() => Err(DataError::NotASplit { text: text.into() }.into()),
            split => Ok(split),
        }
    }
}

/// A table as CSV, in which no cell is a formula.
pub fn to_csv(rows: impl IntoIterator<Item: IntoIterator<Item: AsRef<str>>>) -> String {
    let mut writer = csv::Writer::from_writer(Vec::new());
    for row in rows {
        let cells = row.into_iter().map(|cell| spreadsheet_text(cell.as_ref()).into_owned());
        writer.write_record(cells).expect("rows have one length");
    }
    String::from_utf8_lossy_owned(writer.into_inner().expect("memory takes any row"))
}

/// The text for a CSV cell, with an apostrophe in front if a spreadsheet would run it as a formula.
pub fn spreadsheet_text(text: &str) -> Cow<'_, str> {
    if is_formula(text) { format!("'{text}").into() } else { text.into() }
}

/// Apostrophes are looked through, so that adding one can always be undone. A plain number is harmless.
fn is_formula(text: &str) -> bool {
    let text = text.trim_start_matches('\'');
    text.starts_with(FORMULA_STARTS) && number(text).is_err()
}

/// The text of a file in UTF-8, or in UTF-16 with a byte order mark.
pub fn text(bytes: &[u8]) -> Result<Cow<'_, str>> {
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(bytes);
    if !is_malformed {
        // Some spreadsheets on macOS end a line with a carriage return alone.
        return Ok(if text.contains('\n') || !text.contains('\r') {
            text
        } else {
            text.replace('\r', "\n").into()
        });
    }
    let line = text.lines().position(|line| line.contains(char::REPLACEMENT_CHARACTER)).unwrap_or(0) + 1;
    Err(DataError::NotUtf8 { line }.into())
}

pub fn number(text: &str) -> Result<f32> {
    let number = text.trim().parse().ok().filter(|number: &f32| number.is_finite());
    number.ok_or_else(|| DataError::NotANumber { text: text.into() }.into())
}

/// The rows that are not empty.
fn records(text: &str, separator: u8) -> impl Iterator<Item = StringRecord> {
    let mut builder = csv::ReaderBuilder::new();
    builder.delimiter(separator).has_headers(false).flexible(true).trim(csv::Trim::All);
    let records = builder.from_reader(text.as_bytes()).into_records();
    records.flatten().filter(|record| !record.as_slice().is_empty())
}

fn columns_of(header: &StringRecord) -> HashMap<Column, usize> {
    let plain = |cell: &str| cell.to_lowercase().replace(|letter: char| !letter.is_alphanumeric(), "");
    let cells: Vec<String> = header.iter().map(plain).collect();
    let position = |headings: &str| {
        headings.split(' ').find_map(|heading| cells.iter().position(|cell| cell == heading))
    };
    HEADINGS.iter().filter_map(|&(column, headings)| Some((column, position(headings)?))).collect()
}

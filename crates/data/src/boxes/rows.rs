//! Boxes as rows of a CSV: `image,label,x,y,width,height`, or with `xmin,ymin,xmax,ymax`.

use ocellus_core::{Rect, Result};

use super::sheet::{Reading, Sheet, between, four, is_yes, sized};
use super::{Detections, rounded};
use crate::spreadsheet_text;
use crate::table::{Column, Row, Table};

const SIZED: [Column; 4] = [Column::X, Column::Y, Column::Width, Column::Height];
const CORNERS: [Column; 4] = [Column::X, Column::Y, Column::Right, Column::Bottom];

/// Reads the text if it is such a table. A row without numbers is a picture without objects.
pub fn read(text: &str, reading: &mut Reading) -> bool {
    // Beside corners, a width and a height are the picture's.
    let parse = |columns: [Column; 4]| {
        Some((Table::parse(text, &[&[Column::Path], &columns[..]].concat()).ok()?, columns))
    };
    let Some((table, columns)) = parse(CORNERS).or_else(|| parse(SIZED)) else { return false };
    for row in table.rows() {
        let place = reading.place(row.line);
        let head = row.filled(Column::Path).and_then(|picture| Ok((picture.to_owned(), row.split()?)));
        let Some((picture, split)) = reading.keep(&place, head) else { continue };
        let has_box = columns.iter().any(|&column| !row.text(column).is_empty());
        let mark = has_box.then(|| reading.mark(place, parse_box(&row, columns)));
        // A picture whose only box is unusable must not pass for one without objects.
        if !matches!(mark, Some(None)) {
            reading.sheets.push(Sheet {
                picture,
                split,
                marks: Vec::from_iter(mark.flatten()),
                ..Sheet::default()
            });
        }
    }
    true
}

fn parse_box<'a>(row: &'a Row, columns: [Column; 4]) -> Result<(&'a str, Rect, bool)> {
    let numbers = four(columns, |column| row.number(column))?;
    let rect = if columns == CORNERS { between(numbers) } else { sized(numbers) };
    Ok((row.text(Column::Label), rect, is_yes(row.text(Column::Ignored))))
}

/// A header, and a row of `image,label,x,y,width,height,score` for each detection.
pub fn detections_to_csv(pictures: &[Detections]) -> String {
    let mut writer = csv::Writer::from_writer(Vec::new());
    let header = ["image", "label", "x", "y", "width", "height", "score"];
    writer.write_record(header).expect("memory takes any row");
    for picture in pictures {
        for found in &picture.found {
            let Rect { x, y, width, height } = found.rect;
            let texts = [&picture.path, &found.label].map(|text| spreadsheet_text(text).into_owned());
            let numbers = [x, y, width, height].map(|value| rounded(value).to_string());
            let row = texts.into_iter().chain(numbers).chain([found.score.to_string()]);
            writer.write_record(row).expect("memory takes any row");
        }
    }
    String::from_utf8_lossy(&writer.into_inner().expect("memory takes any row")).into_owned()
}

//! Boxes as rows of a CSV: `image,label,x,y,width,height`, or with `xmin,ymin,xmax,ymax`.

use ocellus_core::{Detection, Rect, Result};
use ocellus_dataset::{Column, Row, Table, to_csv};

use crate::record::{Reading, Record, between, four, is_yes, sized};
use crate::{Detections, rounded};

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
        let object = has_box.then(|| reading.object(place, parse_box(&row, columns)));
        // A picture whose only box is unusable must not pass for one without objects.
        if !matches!(object, Some(None)) {
            let boxes = Vec::from_iter(object.flatten());
            reading.records.push(Record { picture, split, boxes, group: row.group(), ..Record::default() });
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
    let row = |path: &String, Detection { label, rect, score }: &Detection| {
        let [x, y, width, height] =
            [rect.x, rect.y, rect.width, rect.height].map(|it| rounded(it).to_string());
        [path.clone(), label.clone(), x, y, width, height, score.to_string()]
    };
    let header = ["image", "label", "x", "y", "width", "height", "score"].map(String::from);
    let rows = pictures.iter().flat_map(|it| it.found.iter().map(|found| row(&it.path, found)));
    to_csv(std::iter::once(header).chain(rows))
}

//! OpenCV's info lists: on each line a picture, a count, and `x y width height` that many times.

use ocellus_core::{DataError, Rect, Result};
use ocellus_dataset::{names, number};

use crate::format::Format;
use crate::geometry::sized;
use crate::reading::Reading;
use crate::record::Record;

pub struct OpenCv;

impl Format for OpenCv {
    fn name(&self) -> &'static str {
        "OpenCV"
    }

    fn extensions(&self) -> &'static [&'static str] {
        &["txt", "dat", "lst", "info", "idx"]
    }

    fn read(&self, text: &str, reading: &mut Reading) -> Result<bool> {
        if !text.lines().filter_map(split_line).any(|(_, numbers)| parse_boxes(numbers).is_ok()) {
            return Ok(false);
        }
        for (number, line) in
            (1..).zip(text.lines()).filter(|(_, line)| !line.trim().is_empty() && !line.starts_with('#'))
        {
            let parts = split_line(line).ok_or_else(|| {
                DataError::NotShapedAs { what: "the line", wanted: "a picture followed by numbers" }.into()
            });
            let parsed = parts.and_then(|(picture, numbers)| Ok((picture, parse_boxes(numbers)?)));
            let Some((picture, rects)) = reading.keep(number, parsed) else { continue };
            reading.records.push(Record::of(picture));
            rects.into_iter().for_each(|rect| reading.add(number, Ok(("", rect, false))));
        }
        Ok(true)
    }
}

/// The picture's path, which may hold spaces, and what follows it.
fn split_line(line: &str) -> Option<(&str, &str)> {
    let cuts = line.match_indices([' ', '\t']).map(|(position, _)| line.split_at(position));
    cuts.map(|(path, rest)| (path.trim().trim_matches('"'), rest)).find(|(path, _)| names::is_picture(path))
}

fn parse_boxes(numbers: &str) -> Result<Vec<Rect>> {
    let numbers: Vec<f32> = numbers.split_whitespace().map(number).collect::<Result<_>>()?;
    match numbers.split_first().map(|(count, rest)| (count, rest.as_chunks())) {
        Some((&count, (boxes, []))) if count == boxes.len() as f32 => {
            Ok(boxes.iter().copied().map(sized).collect())
        }
        _ => Err(DataError::NotShapedAs { what: "the count", wanted: "followed by so many boxes" }.into()),
    }
}

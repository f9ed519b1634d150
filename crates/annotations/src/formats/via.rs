//! The VGG Image Annotator, versions 1 and 2: its project file, and its exports as JSON and as CSV.

use std::borrow::Cow;

use itertools::Itertools;
use ocellus_core::{DataError, Rect, Result};
use ocellus_dataset::{Column, Row, Table};
use serde_json::Value;

use crate::format::Format;
use crate::geometry::{bounds, ellipse, four, no_area, sized};
use crate::json::{self, is_set, items, measure, members, number, plain};
use crate::reading::Reading;
use crate::record::Record;

const SHAPE_COLUMN: &str = "region_shape_attributes";
/// A title may stand above the header.
const HEADER_LINES: usize = 30;
const ATTRIBUTES: &str = "region_attributes";
const DIFFICULT: &str = "difficult";
/// Of several attributes, one of the first of these lists that has any is the label.
const LABELS: [&[&str]; 2] =
    [&["label", "labels", "class", "classes", "category"], &["name", "names", "type", "object"]];

pub struct Via;

impl Format for Via {
    fn name(&self) -> &'static str {
        "VIA"
    }

    fn extensions(&self) -> &'static [&'static str] {
        &["json", "csv"]
    }

    fn read(&self, text: &str, reading: &mut Reading) -> Result<bool> {
        if json::mentions(text, &["shape_attributes"]) {
            read_json(&json::parse(text)?, reading);
        } else if text.lines().take(HEADER_LINES).any(|line| line.to_lowercase().contains(SHAPE_COLUMN)) {
            Table::parse(text, &[Column::Path])?.rows().for_each(|row| read_row(&row, reading));
        }
        Ok(!reading.records.is_empty())
    }
}

fn read_json(file: &Value, reading: &mut Reading) {
    for image in members(file.get("_via_img_metadata").unwrap_or(file)) {
        let Some(picture) = image["filename"].as_str() else { continue };
        reading.records.push(Record::of(picture));
        reading.count(format_args!("{picture}, region"));
        for (number, region) in (1..).zip(members(&image["regions"])) {
            add(reading, number, &region["shape_attributes"], &region[ATTRIBUTES]);
        }
    }
}

fn read_row(row: &Row, reading: &mut Reading) {
    let cell = |heading: &str| {
        let cell = row.cells_beside(Column::Path).find(|(name, _)| name.eq_ignore_ascii_case(heading));
        cell.filter(|(_, text)| !text.is_empty()).map_or(Ok(Value::Null), |(_, text)| json::parse(text))
    };
    let line = row.line as usize;
    let Some(picture) = reading.keep(line, row.filled(Column::Path)) else { return };
    reading.records.push(Record::of(picture));
    match (cell(SHAPE_COLUMN), cell(ATTRIBUTES)) {
        (Ok(shape), Ok(_)) if members(&shape).next().is_none() => {}
        (Ok(shape), Ok(attributes)) => add(reading, line, &shape, &attributes),
        (Err(error), _) | (_, Err(error)) => reading.add(line, Err(error)),
    }
}

/// Gives the last record the box of a region.
pub fn add(reading: &mut Reading, number: usize, shape: &Value, attributes: &Value) {
    match label(attributes) {
        Ok(label) => {
            reading.add(number, parse_box(shape).map(|it| (&*label, it, is_set(&attributes[DIFFICULT]))))
        }
        Err(error) => reading.add(number, Err(error)),
    }
}

fn label(attributes: &Value) -> Result<Cow<'_, str>> {
    let all = attributes.as_object().into_iter().flatten().filter(|(key, _)| *key != DIFFICULT);
    let all = all.map(|(key, value)| (key, choice(value))).collect_vec();
    let named = LABELS
        .iter()
        .map(|names| all.iter().filter(|(key, _)| names.contains(&&*key.to_lowercase())).collect_vec());
    let likely = named.into_iter().find(|found| !found.is_empty()).unwrap_or_else(|| all.iter().collect());
    match likely.into_iter().filter(|(_, value)| !value.trim().is_empty()).at_most_one() {
        Ok(only) => Ok(only.map_or_default(|(_, value)| value.clone())),
        Err(several) => {
            Err(DataError::UnclearLabel { attributes: several.map(|it| it.0.clone()).collect() }.into())
        }
    }
}

/// Checkboxes are a table of those that are ticked.
fn choice(value: &Value) -> Cow<'_, str> {
    let ticked = |table: &serde_json::Map<_, _>| {
        table.iter().filter(|(_, it)| is_set(it)).map(|it| it.0).sorted().join(", ")
    };
    value.as_object().map_or_else(|| plain(value), |table| ticked(table).into())
}

fn parse_box(shape: &Value) -> Result<Rect> {
    let numbers = |keys| four(keys, |key| measure(shape, key));
    let degrees = measure(shape, "theta").unwrap_or(0.0).to_degrees();
    match &*plain(&shape["name"]) {
        "rect" => numbers(["x", "y", "width", "height"]).map(sized),
        "circle" => numbers(["cx", "cy", "r", "r"]).map(|numbers| ellipse(numbers, 0.0)),
        "ellipse" => numbers(["cx", "cy", "rx", "ry"]).map(|numbers| ellipse(numbers, degrees)),
        "polygon" => {
            let points = items(&shape["all_points_x"]).iter().zip(items(&shape["all_points_y"]));
            bounds(points.map(|(x, y)| Ok((number(x)?, number(y)?))))
        }
        other => no_area(other),
    }
}

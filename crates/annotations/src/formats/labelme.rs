//! LabelMe: a JSON file for each picture, with shapes as lists of points.

use itertools::Itertools;
use ocellus_core::{DataError, Rect, Result};
use serde_json::Value;

use crate::format::{Format, Pairing};
use crate::geometry::{bounds, ellipse, no_area};
use crate::json::{self, is_set, plain, points};
use crate::reading::Reading;
use crate::record::Record;

pub struct LabelMe;

impl Format for LabelMe {
    fn name(&self) -> &'static str {
        "LabelMe"
    }

    fn extensions(&self) -> &'static [&'static str] {
        &["json"]
    }

    fn pairing(&self) -> Pairing {
        Pairing::Stem
    }

    fn read(&self, text: &str, reading: &mut Reading) -> Result<bool> {
        if !json::mentions(text, &["shapes"]) {
            return Ok(false);
        }
        let file: Value = json::parse(text)?;
        let (Some(picture), Some(shapes)) = (file.get("imagePath"), file["shapes"].as_array()) else {
            return Ok(false);
        };
        let size = json::size(&file, ["imageWidth", "imageHeight"]);
        reading.records.push(Record { size, ..Record::of(&plain(picture)) });
        reading.count("shape");
        // Polygons with one label and one group are the visible parts of one object.
        let object = |&(number, shape): &(usize, &Value)| match shape["group_id"].as_i64() {
            Some(group) if kind(shape) == "polygon" => Ok((group, plain(&shape["label"]).into_owned())),
            _ => Err(number),
        };
        let objects = (1..).zip(shapes).into_group_map_by(object);
        for parts in objects.into_values().sorted_by_key(|parts| parts[0].0) {
            let (number, shape) = parts[0];
            let ignored = is_set(&shape["flags"]["difficult"]) || is_set(&shape["difficult"]);
            let (label, rect) = (plain(&shape["label"]), parse_box(kind(shape), &parts));
            reading.add(number, rect.map(|rect| (&*label, rect, ignored)));
        }
        Ok(true)
    }
}

/// The first releases drew nothing but polygons, and do not say so.
fn kind(shape: &Value) -> &str {
    shape["shape_type"].as_str().unwrap_or("polygon")
}

fn parse_box(kind: &str, parts: &[(usize, &Value)]) -> Result<Rect> {
    let mut points = parts.iter().flat_map(|(_, shape)| points(&shape["points"]));
    match kind.to_lowercase().as_str() {
        // AnyLabeling calls an oriented rectangle a rotation.
        "rectangle" | "polygon" | "mask" | "oriented_rectangle" | "rotation" => bounds(points),
        "circle" => {
            let wanted =
                DataError::NotShapedAs { what: "the circle", wanted: "its middle and a point on it" };
            let (middle, rim) = points.next_tuple().ok_or(wanted)?;
            let ((x, y), rim) = (middle?, rim?);
            let radius = (rim.0 - x).hypot(rim.1 - y);
            Ok(ellipse([x, y, radius, radius], 0.0))
        }
        other => no_area(other),
    }
}

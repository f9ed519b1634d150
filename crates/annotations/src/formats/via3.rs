//! The project file of the VGG Image Annotator 3, whose regions name their picture and attributes by id.

use itertools::Itertools;
use ocellus_core::Result;
use serde_json::{Value, json};

use super::via;
use crate::format::Format;
use crate::json::{self, items, members, plain};
use crate::reading::Reading;
use crate::record::Record;

pub struct Via3;

impl Format for Via3 {
    fn name(&self) -> &'static str {
        "VIA 3"
    }

    fn extensions(&self) -> &'static [&'static str] {
        &["json"]
    }

    fn read(&self, text: &str, reading: &mut Reading) -> Result<bool> {
        if !json::mentions(text, &["fid_list"]) {
            return Ok(false);
        }
        let project: Value = json::parse(text)?;
        // An entry without a shape describes the whole picture.
        let regions = members(&project["metadata"]).filter(|entry| !items(&entry["xy"]).is_empty());
        let mut regions = regions.into_group_map_by(|region| plain(&region["vid"]));
        for (id, view) in project["view"].as_object().into_iter().flatten() {
            let file = &project["file"][&*plain(&view["fid_list"][0])];
            let Some(picture) = file["fname"].as_str() else { continue };
            reading.records.push(Record::of(picture));
            reading.count(format_args!("{picture}, region"));
            for (number, region) in (1..).zip(regions.remove(id.as_str()).unwrap_or_default()) {
                via::add(reading, number, &shape(items(&region["xy"])), &attributes(region, &project));
            }
        }
        Ok(!reading.records.is_empty())
    }
}

/// As VIA 2 writes it, from the number of its kind and its coordinates.
fn shape(numbers: &[Value]) -> Value {
    let (kind, at) = (numbers[0].as_u64(), |index: usize| numbers.get(index));
    let each_other = |start: usize| numbers.iter().skip(start).step_by(2).collect_vec();
    match kind {
        Some(2) => json!({ "name": "rect", "x": at(1), "y": at(2), "width": at(3), "height": at(4) }),
        Some(3) => json!({ "name": "circle", "cx": at(1), "cy": at(2), "r": at(3) }),
        Some(4) => json!({ "name": "ellipse", "cx": at(1), "cy": at(2), "rx": at(3), "ry": at(4) }),
        // The second is a rectangle, by a point on each side.
        Some(7 | 8) => {
            json!({ "name": "polygon", "all_points_x": each_other(1), "all_points_y": each_other(2) })
        }
        Some(1) => json!({ "name": "point" }),
        Some(5 | 6) => json!({ "name": "line" }),
        Some(9) => json!({ "name": "extreme circle" }),
        _ => json!({ "name": numbers[0] }),
    }
}

/// By their names, and with the text of an option for its id.
fn attributes(region: &Value, project: &Value) -> Value {
    let named = |(id, value): (&String, &Value)| {
        let attribute = &project["attribute"][id];
        (
            plain(&attribute["aname"]).into_owned(),
            attribute["options"].get(&*plain(value)).unwrap_or(value).clone(),
        )
    };
    region["av"].as_object().into_iter().flatten().map(named).collect()
}

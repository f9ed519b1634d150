//! Label Studio's JSON and JSON-MIN: a list of tasks, whose regions are in percent of the picture.

use itertools::Itertools;
use ocellus_core::{DataError, Rect, Result};
use ocellus_dataset::names;
use serde_json::Value;

use crate::format::Format;
use crate::geometry::{bounds, ellipse, four, no_area, rotated, sized};
use crate::json::{self, is_set, items, measure, members, plain, points};
use crate::reading::Reading;
use crate::record::{Record, Units};

const SIZE: [&str; 2] = ["original_width", "original_height"];

pub struct LabelStudio;

impl Format for LabelStudio {
    fn name(&self) -> &'static str {
        "Label Studio"
    }

    fn extensions(&self) -> &'static [&'static str] {
        &["json"]
    }

    fn read(&self, text: &str, reading: &mut Reading) -> Result<bool> {
        if !json::mentions(text, &[SIZE[0], "rectanglelabels", "polygonlabels", "was_cancelled"]) {
            return Ok(false);
        }
        let file: Value = json::parse(text)?;
        // JSON-MIN repeats a task for each of its annotations, and the last counts.
        let tasks = (1..).zip(items(&file)).collect_vec().into_iter().rev();
        let tasks = tasks.unique_by(|&(number, task)| {
            task["annotation_id"].as_u64().and(task["id"].as_u64()).ok_or(number)
        });
        reading.count("task");
        for (number, task) in tasks.collect_vec().into_iter().rev() {
            let Some(regions) = regions(task) else { continue };
            let missing = DataError::MissingField { name: "image".into() };
            let Some(picture) = reading.keep(number, picture(task).ok_or(missing.into())) else { continue };
            let size = regions.iter().find_map(|region| json::size(region, SIZE));
            let units = if size.is_some() { Units::Pixels } else { Units::Shares };
            reading.records.push(Record { size, units, ..Record::of(picture) });
            for values in objects(&regions) {
                let label = values.iter().find_map(|value| label(value)).map_or_default(plain);
                reading.add(
                    number,
                    parse_box(values[0], size.unwrap_or([1.0; 2])).map(|it| (&*label, it, false)),
                );
            }
        }
        Ok(!reading.records.is_empty())
    }
}

/// Those of the annotation that is marked as the truth, or else of the latest. None if nobody has done the task.
fn regions(task: &Value) -> Option<Vec<&Value>> {
    let annotations = match task.get("annotations").or(task.get("completions")) {
        Some(annotations) => items(annotations),
        // A cloud storage gets a file for each annotation.
        None if task.get("result").is_some() => items(task),
        None if task.get("data").is_some() => &[],
        None => {
            let regions = members(task).flat_map(items).filter(|it| it.get(SIZE[0]).is_some()).collect_vec();
            return (!regions.is_empty() || task["annotation_id"].is_number()).then_some(regions);
        }
    };
    let done = annotations.iter().filter(|it| it["result"].is_array() && !is_set(&it["was_cancelled"]));
    let best = done.max_by_key(|it| (is_set(&it["ground_truth"]), it["updated_at"].as_str()))?;
    Some(members(&best["result"]).collect())
}

/// The project's settings choose the key of the picture.
fn picture(task: &Value) -> Option<&str> {
    let data = task.get("data").or(task["task"].get("data")).unwrap_or(task);
    let is_picture = |text: &&str| text.split('?').any(names::is_picture);
    data["image"].as_str().or_else(|| members(data).filter_map(Value::as_str).find(is_picture))
}

/// The values of each region. It has several, under one id, if its shape and its label come from two controls.
fn objects<'a>(regions: &[&'a Value]) -> Vec<Vec<&'a Value>> {
    let values = regions
        .iter()
        .enumerate()
        .map(|(at, it)| (it["id"].as_str().ok_or(at), it.get("value").unwrap_or(it)));
    let shapes =
        values.filter(|(_, value)| ["x", "points", "rle"].iter().any(|key| value.get(key).is_some()));
    let shapes = shapes.collect_vec();
    shapes.chunk_by(|a, b| a.0 == b.0).map(|run| run.iter().map(|(_, value)| *value).collect()).collect()
}

fn label(value: &Value) -> Option<&Value> {
    let keys = ["rectanglelabels", "polygonlabels", "ellipselabels", "labels"];
    keys.iter().find_map(|&key| value[key].get(0))
}

fn parse_box(value: &Value, [width, height]: [f32; 2]) -> Result<Rect> {
    let scale = |(x, y): (f32, f32)| (x * width / 100.0, y * height / 100.0);
    let numbers = |keys| {
        let [x, y, across, down] = four(keys, |key| measure(value, key))?;
        let ((x, y), (across, down)) = (scale((x, y)), scale((across, down)));
        Ok([x, y, across, down])
    };
    let degrees = measure(value, "rotation").unwrap_or(0.0);
    match ["points", "radiusX", "height", "rle"].into_iter().find(|key| value.get(key).is_some()) {
        Some("points") => bounds(points(&value["points"]).map_ok(scale)),
        Some("radiusX") => numbers(["x", "y", "radiusX", "radiusY"]).map(|it| ellipse(it, degrees)),
        Some("height") => {
            numbers(["x", "y", "width", "height"]).map(sized).map(|it| rotated(it, (it.x, it.y), degrees))
        }
        Some(_) => no_area("brush"),
        None => no_area("point"),
    }
}

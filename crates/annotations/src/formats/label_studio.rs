//! Label Studio's JSON, JSON-MIN and CSV: a list of tasks, whose regions are in percent of the picture.

use itertools::Itertools;
use ocellus_core::{At, DataError, Rect, Result};
use ocellus_dataset::{Column, Row, Table, names};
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
        &["json", "csv", "tsv"]
    }

    fn read(&self, text: &str, reading: &mut Reading) -> Result<bool> {
        if !json::mentions(text, &[SIZE[0], "rectanglelabels", "polygonlabels", "was_cancelled"]) {
            return Ok(false);
        }
        // A table doubles the quotes of the JSON in its cells.
        let file: Value = if text.contains(&format!(r#"""{}"":"#, SIZE[0])) {
            Table::parse(text, &[Column::Path])?.rows().map(|row| task_of(&row)).try_collect()?
        } else if text.trim_start().starts_with(['[', '{']) || names::extension(reading.file) == "json" {
            json::parse(text)?
        } else {
            return Ok(false);
        };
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

/// A row of the table, as JSON-MIN has it.
fn task_of(row: &Row) -> Result<Value> {
    // A table whose pictures have an unusual heading gives the task's id for their path.
    let path = row.text(Column::Path);
    let own = (if path.parse::<u64>().is_ok() { "id" } else { "image" }, path);
    let cell = |(heading, text): (&str, &str)| {
        let value = json::parse(text);
        let value = if text.starts_with("[{") { value? } else { value.unwrap_or_else(|_| Value::from(text)) };
        Ok((heading.to_lowercase(), value))
    };
    row.cells_beside(Column::Path)
        .chain([own])
        .map(cell)
        .collect::<Result<_>>()
        .at(format_args!("line {}", row.line))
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

/// The values of each region. It has several if its shape and its label come from two controls. They share an id, or
/// in JSON-MIN, which has none, their place.
fn objects<'a>(regions: &[&'a Value]) -> Vec<Vec<&'a Value>> {
    let value = |region: &'a Value| region.get("value").unwrap_or(region);
    let is_shape =
        |region: &&'a Value| ["x", "points", "rle"].iter().any(|key| value(region).get(key).is_some());
    let identity = |&(_, region): &(usize, &'a Value)| {
        (&region["id"], ["x", "y", "width", "height", "points"].map(|key| &value(region)[key]))
    };
    let objects = regions.iter().copied().filter(is_shape).enumerate().into_group_map_by(identity);
    let objects = objects.into_values().sorted_by_key(|parts| parts[0].0);
    objects.map(|parts| parts.into_iter().map(|(_, region)| value(region)).collect()).collect()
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

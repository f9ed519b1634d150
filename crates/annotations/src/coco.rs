//! COCO: one JSON file of pictures, categories and annotations, joined by their ids.

use std::collections::HashMap;

use itertools::Itertools;
use ocellus_core::{DataError, Rect, Result};
use ocellus_dataset::number;
use serde::Deserialize;
use serde_json::Value;

use crate::record::{Reading, Record, four, is_yes, sized};

/// Fields are loosely typed, since tools write ids and numbers as either numbers or text.
#[derive(Deserialize)]
pub struct Coco {
    pub images: Option<Vec<Image>>,
    pub annotations: Option<Vec<Annotation>>,
    #[serde(default)]
    pub categories: Vec<Category>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Image {
    pub id: Value,
    pub file_name: String,
    width: Value,
    height: Value,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Annotation {
    image_id: Value,
    pub category_id: Value,
    bbox: Value,
    iscrowd: Value,
    ignore: Value,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Category {
    pub id: Value,
    pub name: Value,
}

/// Reads the text if it is a COCO file.
pub fn read(text: &str, reading: &mut Reading) -> Result<bool> {
    if !text.contains("\"images\"") {
        return Ok(false);
    }
    let Coco { images: Some(images), annotations: Some(annotations), categories } = parse(text)? else {
        return Ok(false);
    };
    let labels: HashMap<_, _> =
        categories.iter().map(|category| (plain(&category.id), plain(&category.name))).collect();
    let positions = images.iter().map(|image| plain(&image.id)).zip(0..).into_group_map();
    reading.records = images.into_iter().map(record).collect();
    for (number, annotation) in (1..).zip(&annotations) {
        let place = format!("{}, annotation {number}", reading.file);
        let (image, category) = (plain(&annotation.image_id), plain(&annotation.category_id));
        let position = match positions.get(&image).map(Vec::as_slice) {
            Some(&[position]) => Ok(position),
            _ => Err(DataError::AmbiguousImage { id: image }.into()),
        };
        let Some(position): Option<usize> = reading.keep(&place, position) else { continue };
        let label = labels.get(&category).unwrap_or(&category).as_str();
        let ignored = is_yes(&plain(&annotation.iscrowd)) || is_yes(&plain(&annotation.ignore));
        let object = reading.object(place, parse_box(&annotation.bbox).map(|rect| (label, rect, ignored)));
        reading.records[position].boxes.extend(object);
    }
    Ok(true)
}

pub fn parse(text: &str) -> Result<Coco> {
    Ok(serde_json::from_str(text)
        .map_err(|error| DataError::Syntax { format: "COCO JSON", detail: error.to_string() })?)
}

fn record(image: Image) -> Record {
    let [width, height] = [&image.width, &image.height].map(|side| number(&plain(side)).ok());
    Record { picture: image.file_name, size: width.zip(height).map(Into::into), ..Record::default() }
}

fn parse_box(bbox: &Value) -> Result<Rect> {
    match bbox.as_array().map(Vec::as_slice) {
        Some([x, y, width, height]) => four([x, y, width, height], |value| number(&plain(value))).map(sized),
        _ => Err(DataError::NotShapedAs { what: "`bbox`", wanted: "four numbers" }.into()),
    }
}

pub fn plain(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        Value::Number(number) => number.to_string().trim_end_matches(".0").to_owned(),
        other => other.to_string(),
    }
}

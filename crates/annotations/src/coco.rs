//! COCO: one JSON file of pictures, categories and annotations, joined by their ids.

use std::collections::HashMap;

use itertools::Itertools;
use ocellus_core::{DataError, Rect, Result};
use ocellus_dataset::number;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::record::{Reading, Record, four, is_yes, sized};
use crate::{Detections, rounded};

/// Fields are loosely typed, since tools write ids and numbers as either numbers or text.
#[derive(Deserialize)]
struct Coco {
    images: Option<Vec<Image>>,
    annotations: Option<Vec<Annotation>>,
    #[serde(default)]
    categories: Vec<Category>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Image {
    id: Value,
    file_name: String,
    width: Value,
    height: Value,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Annotation {
    image_id: Value,
    category_id: Value,
    bbox: Value,
    iscrowd: Value,
    ignore: Value,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Category {
    id: Value,
    name: Value,
}

/// Reads the text if it is a COCO file.
pub fn read(text: &str, reading: &mut Reading) -> Result<bool> {
    if !text.contains("\"images\"") {
        return Ok(false);
    }
    let coco = serde_json::from_str(text)
        .map_err(|error| DataError::Syntax { format: "COCO JSON", detail: error.to_string() })?;
    let Coco { images: Some(images), annotations: Some(annotations), categories } = coco else {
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

fn plain(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        Value::Number(number) => number.to_string().trim_end_matches(".0").to_owned(),
        other => other.to_string(),
    }
}

/// A whole COCO data set, as labelling tools import it, with a score in each annotation.
pub fn detections_to_coco(pictures: &[Detections]) -> String {
    let found = || {
        (1..).zip(pictures).flat_map(|(image, picture)| picture.found.iter().map(move |found| (image, found)))
    };
    let labels = found().map(|(_, found)| &found.label).unique().sorted().collect_vec();
    let categories = (1..).zip(&labels).map(|(id, name)| json!({ "id": id, "name": name })).collect_vec();
    let images = (1..).zip(pictures).map(|(id, Detections { path, shape, .. })| {
        json!({ "id": id, "file_name": path, "width": shape.width, "height": shape.height })
    });
    let annotations = (1..).zip(found()).map(|(id, (image, found))| {
        let Rect { x, y, width, height } = found.rect;
        json!({
            "id": id, "image_id": image, "category_id": labels.partition_point(|label| **label < found.label) + 1,
            "bbox": ([x, y, width, height].map(rounded)), "area": rounded(found.rect.area()), "iscrowd": 0,
            "score": found.score,
        })
    });
    let coco = json!({ "images": images.collect_vec(), "categories": categories, "annotations": annotations.collect_vec() });
    format!("{coco:#}\n")
}

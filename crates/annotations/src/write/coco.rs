//! A COCO data set, with a line for each picture and each box.

use std::collections::HashMap;

use itertools::Itertools;
use ocellus_core::Rect;
use ocellus_dataset::{Split, names};
use serde_json::{Value, json};

use super::labelled::{Labelled, Object, TextFile, numbers, rounded};

/// A file for each split. COCO names the pictures from their split's own folder.
pub fn files(pictures: &[Labelled], labels: &[&str]) -> Vec<TextFile> {
    let file = |split: Option<Split>| {
        let name = split.map_or("instances".into(), |it| format!("instances_{}", it.name()));
        let members = pictures.iter().filter(|picture| picture.split == split).collect_vec();
        (format!("annotations/{name}.json"), data_set(&members, labels, names::file_name))
    };
    pictures.iter().map(|picture| picture.split).unique().map(file).collect()
}

/// Every one of the `labels` is a category, so that its id does not depend on the boxes.
pub fn data_set(pictures: &[&Labelled], labels: &[&str], file_name: fn(&str) -> &str) -> String {
    let ids = category_ids(labels);
    let categories = labels.iter().sorted().map(|name| json!({ "id": ids[name], "name": name }));
    let images = (1..).zip(pictures).map(|(id, Labelled { path, shape, split, .. })| {
        let mut image =
            json!({ "id": id, "file_name": file_name(path), "width": shape.width, "height": shape.height });
        split.iter().for_each(|split| image["split"] = split.name().into());
        image
    });
    let objects =
        (1..).zip(pictures).flat_map(|(image, it)| it.objects.iter().map(move |object| (image, object)));
    let annotations = (1..).zip(objects).map(|(id, (image, Object { label, rect, ignored, score }))| {
        let mut annotation = result(image.into(), ids[&**label].into(), *rect, *score);
        (annotation["id"], annotation["area"], annotation["iscrowd"]) =
            (json!(id), json!(rounded(rect.area())), json!(u8::from(*ignored)));
        annotation
    });
    // Some releases of pycocotools insist on `info`.
    format!(
        "{{\"info\":{{}},\n\"categories\":[\n{}],\n\"images\":[\n{}],\n\"annotations\":[\n{}]}}\n",
        categories.format(",\n"),
        images.format(",\n"),
        annotations.format(",\n")
    )
}

/// From 1, in the order of the names.
pub fn category_ids<'a>(labels: &[&'a str]) -> HashMap<&'a str, usize> {
    labels.iter().copied().sorted().zip(1..).collect()
}

pub fn result(image: Value, category: Value, rect: Rect, score: Option<f32>) -> Value {
    let mut result = json!({ "image_id": image, "category_id": category, "bbox": numbers(rect) });
    score.iter().for_each(|score| result["score"] = json!(score));
    result
}

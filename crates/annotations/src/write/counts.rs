//! How many objects of each label each picture has.

use ocellus_dataset::to_csv;
use serde_json::Value;

use super::Detections;

const PATH: &str = "image";

/// A header, and a row for every picture.
pub fn counts_to_csv(pictures: &[Detections], labels: &[&str]) -> String {
    let row = |it: &Detections| {
        [vec![it.path.clone()], counts(it, labels).map(|count| count.to_string()).collect()].concat()
    };
    to_csv(std::iter::once(header(labels)).chain(pictures.iter().map(row)))
}

/// An object for every picture, with the CSV's columns as its keys.
pub fn counts_to_json(pictures: &[Detections], labels: &[&str]) -> Value {
    let row = |it: &Detections| -> Value {
        let cells = std::iter::once(it.path.as_str().into()).chain(counts(it, labels).map(Value::from));
        header(labels).into_iter().zip(cells).collect()
    };
    pictures.iter().map(row).collect()
}

fn header(labels: &[&str]) -> Vec<String> {
    let column = |&label: &&str| if label == PATH { format!("{label} (count)") } else { label.into() };
    std::iter::once(PATH.into()).chain(labels.iter().map(column)).collect()
}

fn counts(picture: &Detections, labels: &[&str]) -> impl Iterator<Item = usize> {
    labels.iter().map(|label| picture.found.iter().filter(|found| found.label == *label).count())
}

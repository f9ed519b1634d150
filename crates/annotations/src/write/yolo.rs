//! YOLO's text files, and the files that name their classes.

use itertools::Itertools;
use ocellus_dataset::{Split, names};
use serde_json::json;

use super::labelled::{Labelled, Object, TextFile, folder_of, one_line};

/// As Ultralytics lays them out.
pub fn files(pictures: &[Labelled], labels: &[&str]) -> Vec<TextFile> {
    let file = |it: &Labelled| {
        (format!("{}/{}.txt", folder_of("labels", it.split), names::stem(&it.path)), rows(it, labels))
    };
    pictures.iter().map(file).chain([("data.yaml".into(), settings(pictures, labels))]).collect()
}

/// `labels` are in the order of their names.
pub fn rows(picture: &Labelled, labels: &[&str]) -> String {
    let row = |Object { label, rect, .. }: &Object| {
        let shares = rect.scaled(1.0 / picture.shape.width as f32, 1.0 / picture.shape.height as f32);
        let (class, (x, y)) = (labels.partition_point(|other| *other < &**label), shares.center());
        format!("{class} {x:.6} {y:.6} {:.6} {:.6}\n", shares.width, shares.height)
    };
    picture.objects.iter().map(row).collect()
}

/// As labelImg reads it.
pub fn classes(labels: &[&str]) -> TextFile {
    ("classes.txt".into(), labels.iter().map(|label| one_line(label) + "\n").collect())
}

/// Ultralytics insists on pictures for `val`, so others stand in where there are none. None stand in for `train`.
fn settings(pictures: &[Labelled], labels: &[&str]) -> String {
    let present = pictures.iter().map(|picture| picture.split).unique().sorted().collect_vec();
    let first_of = |wanted: &[Split]| wanted.iter().copied().find(|&split| present.contains(&Some(split)));
    let folder = |wanted| folder_of("images", first_of(wanted).or(present[0]));
    let test = first_of(&[Split::Test]).map_or_default(|_| format!("test: {}\n", folder(&[Split::Test])));
    // A JSON string is a YAML string.
    let names =
        labels.iter().enumerate().map(|(class, label)| format!("  {class}: {}\n", json!(one_line(label))));
    let train = folder_of("images", present[0].and(Some(Split::Train)));
    let val = folder(&[Split::Validation, Split::Test]);
    format!("train: {train}\nval: {val}\n{test}nc: {}\nnames:\n{}", labels.len(), names.format(""))
}

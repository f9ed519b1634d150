//! Pascal VOC, in whole pixels, since some labelling tools read nothing else.

use itertools::Itertools;
use ocellus_core::Shape;
use ocellus_dataset::{Split, names};

use super::labelled::{Labelled, Object, TextFile, one_line};

/// A file for each picture, and a list for each split. CVAT imports nothing that is in no list.
pub fn files(pictures: &[Labelled]) -> Vec<TextFile> {
    let file =
        |picture: &Labelled| (format!("Annotations/{}.xml", names::stem(&picture.path)), annotation(picture));
    let list = |split: Option<Split>| {
        let stems = pictures.iter().filter(|it| it.split == split).map(|it| names::stem(&it.path)).join("\n");
        (format!("ImageSets/Main/{}.txt", split.map_or("default", Split::name)), stems + "\n")
    };
    pictures.iter().map(file).chain(pictures.iter().map(|it| it.split).unique().map(list)).collect()
}

pub fn annotation(picture: &Labelled) -> String {
    let [name, path] = [names::file_name(&names::tidy(&picture.path)), &picture.path].map(escaped);
    let Shape { width, height, channels } = picture.shape;
    let objects: String = picture.objects.iter().map(object).collect();
    format!(
        "<annotation>
  <filename>{name}</filename>
  <path>{path}</path>
  <source><database>Ocellus</database></source>
  <size><width>{width}</width><height>{height}</height><depth>{channels}</depth></size>
{objects}</annotation>
"
    )
}

fn object(Object { label, rect, ignored, score }: &Object) -> String {
    let corners = [rect.x + 1.0, rect.y + 1.0, rect.x + rect.width, rect.y + rect.height];
    let ([left, top, right, bottom], label) = (corners.map(|value| value.round() as i64), escaped(label));
    let (difficult, score) =
        (u8::from(*ignored), score.map_or_default(|score| format!("<score>{score}</score>")));
    format!(
        "  <object>
    <name>{label}</name>
    <pose>Unspecified</pose><truncated>0</truncated><difficult>{difficult}</difficult>{score}
    <bndbox><xmin>{left}</xmin><ymin>{top}</ymin><xmax>{right}</xmax><ymax>{bottom}</ymax></bndbox>
  </object>
"
    )
}

fn escaped(text: &str) -> String {
    one_line(text).replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}

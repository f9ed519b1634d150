//! Pascal VOC: one XML file for each picture, with pixels counted from 1 and both ends included.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::path::Path;

use ocellus_artifact::write_atomically;
use ocellus_core::{At, DataError, Detection, Digest, FileError, Rect, Result, Shape};
use ocellus_dataset::{Source, Split, names, text};
use roxmltree::Node;

use crate::Detections;
use crate::record::{Reading, Record, between, four, is_yes};
use crate::xml::{self, Document, children, escaped, measure, value};

const SIGNATURE: &str = "<!-- As Ocellus wrote it: ";

/// Reads the document if it is a VOC file.
pub fn read(document: &Document, reading: &mut Reading) -> bool {
    let Some(root) = document.root("annotation") else { return false };
    let boxes = children(root, "object")
        .filter_map(|object| reading.object(reading.place(document.line(object)), parse_box(object)))
        .collect();
    let written =
        [value(root, "path"), value(root, "filename")].into_iter().find(|name| names::is_picture(name));
    let picture = written.unwrap_or(names::stem(reading.file)).to_owned();
    let size = children(root, "size").next().and_then(xml::size);
    reading.records.push(Record { picture, size, boxes, ..Record::default() });
    true
}

fn parse_box<'a>(object: Node<'a, '_>) -> Result<(&'a str, Rect, bool)> {
    let corners =
        children(object, "bndbox").next().ok_or_else(|| DataError::MissingField { name: "bndbox".into() })?;
    let ends = between(four(["xmin", "ymin", "xmax", "ymax"], |name| measure(corners, name))?);
    let rect = Rect { x: ends.x - 1.0, y: ends.y - 1.0, width: ends.width + 1.0, height: ends.height + 1.0 };
    Ok((value(object, "name"), rect, is_yes(value(object, "difficult"))))
}

/// The split of each stem that `ImageSets/Main` lists.
pub fn listed_splits(source: &Source) -> HashMap<String, Split> {
    let mut splits = HashMap::new();
    for (name, split) in [("train", Split::Train), ("val", Split::Validation), ("test", Split::Test)] {
        let ending = format!("ImageSets/Main/{name}.txt");
        for bytes in source
            .other_files
            .iter()
            .filter(|file| file.ends_with(&ending))
            .flat_map(|file| source.read(file))
        {
            let stems = text(&bytes).unwrap_or_default();
            splits.extend(stems.lines().map(|stem| (stem.trim().to_owned(), split)));
        }
    }
    splits
}

/// Writes a VOC file for each picture into `folder`. It replaces no file but its own uncorrected ones.
pub fn write_voc(pictures: &[Detections], folder: &Path) -> Result<()> {
    let mut taken = HashSet::new();
    let mut files = Vec::new();
    for picture in pictures {
        let path = std::path::absolute(&picture.path).at(&picture.path)?;
        let stem = path.file_stem().unwrap_or_default().to_string_lossy();
        let name = |number| if number == 1 { format!("{stem}.xml") } else { format!("{stem}~{number}.xml") };
        let file = folder.join(
            (1..).map(name).find(|name| taken.insert(name.to_lowercase())).expect("numbers do not run out"),
        );
        (!file.exists() || fs::read_to_string(&file).is_ok_and(|text| is_untouched(&text)))
            .ok_or_else(|| FileError::HoldsLabels.at(file.display()))?;
        files.push((file, signed(&annotation(picture, &path))));
    }
    files.iter().try_for_each(|(file, text)| write_atomically(file, text.as_bytes()))
}

/// The text, and then its hash, which no longer holds once anybody has changed a thing.
fn signed(text: &str) -> String {
    format!("{text}{SIGNATURE}{:.16} -->\n", Digest::of(text.as_bytes()).to_string())
}

fn is_untouched(file: &str) -> bool {
    file.rsplit_once(SIGNATURE).is_some_and(|(text, _)| signed(text) == file)
}

fn annotation(picture: &Detections, path: &Path) -> String {
    let [name, path] =
        [path.file_name().unwrap_or_default(), path.as_os_str()].map(|text| escaped(&text.to_string_lossy()));
    let Shape { width, height, channels } = picture.shape;
    let objects: String = picture.found.iter().map(object).collect();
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

/// In whole pixels, since some labelling tools read nothing else.
fn object(Detection { label, rect, score }: &Detection) -> String {
    let corners = [rect.x + 1.0, rect.y + 1.0, rect.x + rect.width, rect.y + rect.height];
    let ([left, top, right, bottom], label) = (corners.map(|value| value.round() as i64), escaped(label));
    format!(
        "  <object>
    <name>{label}</name>
    <pose>Unspecified</pose><truncated>0</truncated><difficult>0</difficult><score>{score}</score>
    <bndbox><xmin>{left}</xmin><ymin>{top}</ymin><xmax>{right}</xmax><ymax>{bottom}</ymax></bndbox>
  </object>
"
    )
}

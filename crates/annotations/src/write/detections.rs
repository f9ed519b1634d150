//! What a detector found, as a table, a data set, or files for a person to correct.

use std::fs;
use std::path::{Path, absolute};

use itertools::Itertools;
use ocellus_artifact::write_atomically;
use ocellus_core::{At, Detection, Result, Shape};
use ocellus_dataset::{names, path_from, to_csv};

use super::folder::{Stems, is_lacking, write_over_own};
use super::labelled::{Labelled, Object};
use super::{coco, csv, labelme, voc, yolo};

/// What a detector found in one picture.
#[derive(Clone, Debug, PartialEq)]
pub struct Detections {
    /// As the user would type it: see [`Source::locate`](ocellus_dataset::Source::locate).
    pub path: String,
    pub shape: Shape,
    pub found: Vec<Detection>,
}

/// A header, and a row of `image,label,x,y,width,height,score` for each detection.
pub fn detections_to_csv(pictures: &[Detections]) -> String {
    to_csv(rows(pictures))
}

/// The same with a column `id`, which has one of the `ids` for each detection.
pub fn tracks_to_csv(pictures: &[Detections], ids: &[usize]) -> String {
    let ids = std::iter::once("id".into()).chain(ids.iter().map(usize::to_string));
    to_csv(rows(pictures).zip(ids).map(|(row, id)| row.into_iter().chain([id])))
}

fn rows(pictures: &[Detections]) -> impl Iterator<Item = Vec<String>> {
    let row = |path, found: &Detection| {
        csv::cells(path, Some(&object(found))).into_iter().chain([found.score.to_string()]).collect()
    };
    let header = csv::HEADER.map(String::from).into_iter().chain(["score".into()]).collect();
    let rows = pictures.iter().flat_map(move |it| it.found.iter().map(move |found| row(&it.path, found)));
    std::iter::once(header).chain(rows)
}

/// A whole data set, as labelling tools import it, with a score in each annotation and all of the detector's `labels`.
pub fn detections_to_coco(pictures: &[Detections], labels: &[&str]) -> String {
    let pictures = pictures.iter().map(|it| labelled(it, it.path.clone())).collect_vec();
    coco::data_set(&pictures.iter().collect_vec(), labels, |path| path)
}

/// Writes a VOC file for each picture into `folder`. It replaces no file but its own uncorrected ones.
pub fn write_voc(pictures: &[Detections], folder: &Path) -> Result<()> {
    write_each(pictures, folder, "xml", |picture, _| voc::annotation(&picture))
}

/// The same for LabelMe, which looks for the picture from the file's folder.
pub fn write_labelme(pictures: &[Detections], folder: &Path) -> Result<()> {
    fs::create_dir_all(folder).at(folder.display())?;
    write_each(pictures, folder, "json", |picture, name| {
        let up = "../".repeat(name.matches('/').count());
        let path = path_from(folder, picture.path.as_ref()).filter(|path| Path::new(path).is_relative());
        labelme::file(&Labelled { path: path.map_or(picture.path.clone(), |path| up + &path), ..picture })
    })
}

/// The same for YOLO, with the `labels` in `classes.txt`. That is never replaced, since other files may count on it.
pub fn write_yolo(pictures: &[Detections], labels: &[&str], folder: &Path) -> Result<()> {
    let labels = labels.iter().copied().sorted().collect_vec();
    let (name, classes) = yolo::classes(&labels);
    let list = folder.join(name);
    let is_same = fs::read_to_string(&list).is_ok_and(|text| text.trim().lines().eq(classes.lines()));
    let is_lacking = !is_same && is_lacking(&list, || Ok(classes.clone().into()))?;
    write_each(pictures, folder, "txt", |picture, _| yolo::rows(&picture, &labels))?;
    if is_lacking { write_atomically(&list, classes.as_bytes()) } else { Ok(()) }
}

/// `text` is given a picture with its absolute path, and the name of its file.
fn write_each(
    pictures: &[Detections],
    folder: &Path,
    extension: &str,
    text: impl Fn(Labelled, &str) -> String,
) -> Result<()> {
    let absolute = |it: &Detections| Ok(absolute(&it.path).at(&it.path)?.display().to_string());
    let paths: Vec<String> = pictures.iter().map(absolute).collect::<Result<_>>()?;
    let files = itertools::izip!(pictures, &paths, stems(&paths)).map(|(picture, path, stem)| {
        let name = format!("{stem}.{extension}");
        (name.clone(), text(labelled(picture, path.clone()), &name))
    });
    write_over_own(folder, &files.collect_vec())
}

/// A file is paired with its picture by stem. So if stems repeat, the files get subfolders like the pictures'.
fn stems(paths: &[String]) -> Vec<String> {
    let paths = paths.iter().map(|path| names::tidy(path).replace(':', "_")).collect_vec();
    let are_unique = paths.iter().map(|path| names::stem(path).to_lowercase()).all_unique();
    let holds_all = |root: &&str| paths.iter().all(|path| Path::new(path).starts_with(root));
    let root = paths.first().and_then(|first| names::ancestors(names::parent(first)).find(holds_all));
    let mut stems = Stems::default();
    let stem = |path: &String| {
        let folder = if are_unique { "" } else { &names::parent(path)[root.map_or(0, str::len)..] };
        names::tidy(&format!("{folder}/{}", stems.claim(folder, names::stem(path))))
    };
    paths.iter().map(stem).collect()
}

fn labelled(Detections { shape, found, .. }: &Detections, path: String) -> Labelled {
    Labelled {
        path,
        shape: *shape,
        split: None,
        group: String::new(),
        objects: found.iter().map(object).collect(),
    }
}

fn object(Detection { label, rect, score }: &Detection) -> Object {
    Object { label: label.as_str().into(), rect: *rect, ignored: false, score: Some(*score) }
}

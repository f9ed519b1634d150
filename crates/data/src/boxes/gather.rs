//! Recognising the box files of a source, and finding the picture that each sheet means.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::Path;

use itertools::Itertools;
use ocellus_core::{Error, Result};
use rayon::prelude::*;

use super::sheet::{Reading, Sheet};
use super::{Suspect, coco, imglab, opencv, rows, voc, xml, yolo};
use crate::source::{Finder, is_folder, names};
use crate::table::text;
use crate::{Source, Split};

/// Of formats that cover as many pictures, the earlier is read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Format {
    Coco,
    Voc,
    Imglab,
    Csv,
    Yolo,
    OpenCv,
}

const EXTENSIONS: [&str; 9] = ["csv", "tsv", "json", "xml", "txt", "dat", "lst", "info", "idx"];

/// The source that `path` reads from, and the files in it that could hold boxes.
pub fn open(path: &Path) -> Result<(Source, Vec<String>)> {
    let extension = names::extension(&path.to_string_lossy());
    let source = match extension.as_str() {
        _ if is_folder(path)? || extension == "zip" => Source::open(path)?,
        // YOLO's data.yaml stands for the folder that it lies in.
        "yaml" | "yml" => Source::open(&path.with_file_name("."))?,
        _ => {
            let source = Source::beside(path);
            let files = vec![source.name().to_owned()];
            return Ok((source, files));
        }
    };
    let could_hold_boxes = |file: &&String| EXTENSIONS.contains(&names::extension(file).as_str());
    let files = source.other_files.iter().filter(could_hold_boxes).cloned().collect();
    Ok((source, files))
}

pub fn any_holds_boxes(source: &Source, files: &[String]) -> bool {
    let has_marks = |(_, reading): (_, Reading)| reading.sheets.iter().any(|sheet| !sheet.marks.is_empty());
    files.par_iter().any(|file| {
        matches!(read(source, file, &HashMap::new()).map(|read| read.map(has_marks)), Ok(Some(true)))
    })
}

/// One sheet for each picture: those for training, then those for the test, each in byte order of path.
pub fn sheets(source: &Source, files: &[String], suspects: &mut Vec<Suspect>) -> Result<Vec<Sheet>> {
    let (format, readings) = readings(source, files, suspects)?;
    let finder = Finder::new(source);
    let mut sheets = BTreeMap::new();
    for mut reading in readings {
        suspects.append(&mut reading.suspects);
        for sheet in reading.sheets {
            merge(&mut sheets, located(sheet, format, reading.file, &finder), suspects);
        }
    }
    if matches!(format, Format::Voc | Format::Yolo) {
        add_unlabelled(&mut sheets, format, source, suspects);
    }
    let listed_splits = voc::listed_splits(source);
    for sheet in sheets.values_mut() {
        let listed = listed_splits.get(names::stem(&sheet.picture)).copied();
        sheet.split = listed.or(sheet.split).or_else(|| split_in(names::parent(&sheet.picture)));
    }
    let has_test = sheets.values().any(|sheet| sheet.split == Some(Split::Test));
    let settle =
        |sheet: Sheet| Sheet { split: Some(sheet.split.unwrap_or(Split::Train).settled(has_test)), ..sheet };
    Ok(sheets.into_values().map(settle).sorted_by_key(|sheet| sheet.split).collect())
}

/// The files of the one format that covers the most pictures: the others are likely to be conversions.
fn readings<'a>(
    source: &Source,
    files: &'a [String],
    suspects: &mut Vec<Suspect>,
) -> Result<(Format, Vec<Reading<'a>>)> {
    let labels = yolo::labels(source);
    let known = labels.clone().unwrap_or_default();
    let results: Vec<_> = files.par_iter().map(|file| read(source, file, &known)).collect();
    let mut formats = BTreeMap::<_, Vec<_>>::new();
    let mut failures = Vec::new();
    for (file, result) in files.iter().zip(results) {
        match result {
            Ok(read) => read
                .into_iter()
                .for_each(|(format, reading)| formats.entry(format).or_default().push(reading)),
            Err(error) => failures.push((file, error)),
        }
    }
    let coverage = |readings: &[Reading]| {
        readings.iter().flat_map(|reading| &reading.sheets).filter(|sheet| !sheet.marks.is_empty()).count()
    };
    let Some(best) = formats.into_iter().rev().max_by_key(|(_, readings)| coverage(readings)) else {
        return Err(match failures.pop() {
            Some((file, error)) if file != source.name() => error.at(file),
            Some((_, error)) => error,
            None => Error::new("no boxes were found").remedy(
                "give Pascal VOC, COCO, YOLO, imglab or OpenCV files, or a CSV with the header `image,label,x,y,width,height`",
            ),
        });
    };
    suspects.extend(
        failures.iter().map(|(file, error)| Suspect::new(file, format!("{}; left out", error.cause))),
    );
    if let (Format::Yolo, Err(error)) = (best.0, labels) {
        suspects.push(Suspect::new(
            source.name(),
            format!("{}; classes are called by their numbers", error.cause),
        ));
    }
    Ok(best)
}

/// The format and content of a file, unless it is of another kind altogether.
fn read<'a>(
    source: &Source,
    file: &'a str,
    labels: &HashMap<usize, String>,
) -> Result<Option<(Format, Reading<'a>)>> {
    let bytes = source.read(file)?;
    let text = text(&bytes)?;
    let mut reading = Reading { file, sheets: Vec::new(), suspects: Vec::new() };
    let format = match names::extension(file).as_str() {
        "json" => coco::read(&text, &mut reading)?.then_some(Format::Coco),
        "xml" => {
            let document = xml::Document::parse(&text)?;
            let voc = voc::read(&document, &mut reading).then_some(Format::Voc);
            voc.or_else(|| imglab::read(&document, &mut reading).then_some(Format::Imglab))
        }
        _ if rows::read(&text, &mut reading) => Some(Format::Csv),
        "csv" | "tsv" => None,
        _ if opencv::read(&text, &mut reading) => Some(Format::OpenCv),
        _ => yolo::read(&text, labels, &mut reading).then_some(Format::Yolo),
    };
    Ok(format.map(|format| (format, reading)))
}

/// The sheet with its picture's path in the source. One that is not found is later reported as unreadable.
fn located(sheet: Sheet, format: Format, file: &str, finder: &Finder) -> Sheet {
    let (folder, stem) = (names::parent(file), names::stem(file));
    // Files are renamed in pairs, and the name inside goes stale.
    let is_paired = matches!(format, Format::Voc | Format::Yolo);
    let paired = is_paired.then(|| finder.by_stem(folder, stem)).flatten();
    let found = paired.or_else(|| finder.find(file, &sheet.picture));
    let picture = found.unwrap_or_else(|| names::tidy(&format!("{folder}/{}", sheet.picture)));
    Sheet { picture, split: sheet.split.or_else(|| split_in(if is_paired { folder } else { file })), ..sheet }
}

fn merge(sheets: &mut BTreeMap<String, Sheet>, sheet: Sheet, suspects: &mut Vec<Suspect>) {
    match sheets.get_mut(&sheet.picture) {
        None => drop(sheets.insert(sheet.picture.clone(), sheet)),
        Some(earlier) => {
            if earlier.split.zip(sheet.split).is_some_and(|(earlier, later)| earlier != later) {
                suspects.push(Suspect::new(&sheet.picture, "it is in two splits; kept out of training"));
            }
            earlier.split = earlier.split.max(sheet.split);
            earlier.marks.extend(sheet.marks);
        }
    }
}

/// Deals with pictures that lie among labelled ones and have no box file. To YOLO they are backgrounds.
fn add_unlabelled(
    sheets: &mut BTreeMap<String, Sheet>,
    format: Format,
    source: &Source,
    suspects: &mut Vec<Suspect>,
) {
    let folders: HashSet<_> = sheets.keys().map(|picture| names::parent(picture).to_owned()).collect();
    for picture in source.pictures() {
        if sheets.contains_key(picture) || !folders.contains(names::parent(picture)) {
            continue;
        }
        if format == Format::Yolo {
            sheets.insert(picture.clone(), Sheet { picture: picture.clone(), ..Sheet::default() });
        } else {
            suspects.push(Suspect::new(picture, "it has no box file; left out"));
        }
    }
}

/// The split that the last such part of a path names.
fn split_in(path: &str) -> Option<Split> {
    path.rsplit('/').find_map(Split::named)
}

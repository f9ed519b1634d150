//! Recognising the box files of a source, and finding the picture that each record means.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::Path;

use itertools::Itertools;
use ocellus_core::{DataError, Result};
use ocellus_dataset::{Resolver, Source, Split, Suspect, names, text};
use rayon::prelude::*;

use crate::record::{Reading, Record};
use crate::{coco, imglab, opencv, rows, voc, xml, yolo};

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
        _ if !path.is_file() || extension == "zip" => Source::open(path)?,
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
    Ok((source.without_masks(), files))
}

pub fn any_holds_boxes(source: &Source, files: &[String]) -> bool {
    let has_boxes =
        |(_, reading): (_, Reading)| reading.records.iter().any(|record| !record.boxes.is_empty());
    files.par_iter().any(|file| {
        matches!(read(source, file, &HashMap::new()).map(|read| read.map(has_boxes)), Ok(Some(true)))
    })
}

/// One record for each picture: those for training, then those for the test, each in byte order of path.
pub fn records(source: &Source, files: &[String], suspects: &mut Vec<Suspect>) -> Result<Vec<Record>> {
    let (format, readings) = readings(source, files, suspects)?;
    let resolver = Resolver::new(source);
    let mut records = BTreeMap::new();
    for mut reading in readings {
        suspects.append(&mut reading.suspects);
        for record in reading.records {
            merge(&mut records, located(record, format, reading.file, &resolver), suspects);
        }
    }
    if matches!(format, Format::Voc | Format::Yolo) {
        add_unlabelled(&mut records, format, source, suspects);
    }
    let listed_splits = voc::listed_splits(source);
    for record in records.values_mut() {
        let listed = listed_splits.get(names::stem(&record.picture)).copied();
        record.split = listed.or(record.split).or_else(|| split_in(names::parent(&record.picture)));
    }
    let has_test = records.values().any(|record| record.split == Some(Split::Test));
    let settled = |split: Option<Split>| Some(split.unwrap_or(Split::Train).settled(has_test));
    let settle = |record: Record| Record { split: settled(record.split), ..record };
    Ok(records.into_values().map(settle).sorted_by_key(|record| record.split).collect())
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
        readings.iter().flat_map(|reading| &reading.records).filter(|record| !record.boxes.is_empty()).count()
    };
    let Some(best) = formats.into_iter().rev().max_by_key(|(_, readings)| coverage(readings)) else {
        return Err(match failures.pop() {
            Some((file, error)) if file != source.name() => error.at(file),
            Some((_, error)) => error,
            None => DataError::NoBoxes.into(),
        });
    };
    suspects.extend(
        failures.iter().map(|(file, error)| Suspect::new(file, format!("{}; left out", error.cause))),
    );
    if let (Format::Yolo, Err(error)) = (best.0, labels) {
        let cause = format!("{}; classes are called by their numbers", error.cause);
        suspects.push(Suspect::new(source.name(), cause));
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
    let mut reading = Reading { file, records: Vec::new(), suspects: Vec::new() };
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

/// The record with its picture's path in the source. One that is not found is later reported as unreadable.
fn located(record: Record, format: Format, file: &str, resolver: &Resolver) -> Record {
    let (folder, stem) = (names::parent(file), names::stem(file));
    // Files are renamed in pairs, and the name inside goes stale.
    let is_paired = matches!(format, Format::Voc | Format::Yolo);
    let paired = is_paired.then(|| resolver.by_stem(folder, stem)).flatten();
    let found = paired.or_else(|| resolver.find(file, &record.picture));
    let picture = found.unwrap_or_else(|| names::tidy(&format!("{folder}/{}", record.picture)));
    let split = record.split.or_else(|| split_in(if is_paired { folder } else { file }));
    Record { picture, split, ..record }
}

fn merge(records: &mut BTreeMap<String, Record>, record: Record, suspects: &mut Vec<Suspect>) {
    match records.get_mut(&record.picture) {
        None => drop(records.insert(record.picture.clone(), record)),
        Some(earlier) => {
            if earlier.split.zip(record.split).is_some_and(|(earlier, later)| earlier != later) {
                suspects.push(Suspect::new(&record.picture, "it is in two splits; kept out of training"));
            }
            earlier.split = earlier.split.max(record.split);
            earlier.boxes.extend(record.boxes);
            if earlier.group.is_empty() {
                earlier.group = record.group;
            }
        }
    }
}

/// Deals with pictures that lie among labelled ones and have no box file. To YOLO they are backgrounds.
fn add_unlabelled(
    records: &mut BTreeMap<String, Record>,
    format: Format,
    source: &Source,
    suspects: &mut Vec<Suspect>,
) {
    let folders: HashSet<_> = records.keys().map(|picture| names::parent(picture).to_owned()).collect();
    for picture in source.pictures() {
        if records.contains_key(picture) || !folders.contains(names::parent(picture)) {
            continue;
        }
        if format == Format::Yolo {
            records.insert(picture.clone(), Record { picture: picture.clone(), ..Record::default() });
        } else {
            suspects.push(Suspect::new(picture, "it has no box file; left out"));
        }
    }
}

/// The split that the last such part of a path names.
fn split_in(path: &str) -> Option<Split> {
    path.rsplit('/').find_map(Split::named)
}

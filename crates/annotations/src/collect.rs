//! From the box files of a source to one record for each picture.

use std::collections::HashSet;

use itertools::Itertools;
use ocellus_core::{DataError, Error, Result};
use ocellus_dataset::{Resolver, Source, Split, Suspect, names};
use rayon::prelude::*;

use crate::format::{Format, Pairing};
use crate::locate::{Located, locate};
use crate::reading::{Reading, left_out};
use crate::record::{Record, Records};
use crate::scope::Scope;
use crate::{formats, image_sets, xml};

/// A file that is in one of the formats.
pub struct BoxFile<'a> {
    /// Its position among them.
    format: usize,
    pub reading: Reading<'a>,
    /// Why the whole file cannot be read.
    failure: Option<Error>,
}

impl BoxFile<'_> {
    pub fn has_faults(&self) -> bool {
        self.failure.is_some() || !self.reading.suspects.is_empty()
    }
}

/// In byte order of path. Of several formats, the one with boxes for the most pictures is read, since the others are
/// likely to be conversions.
pub fn records(
    Scope { source, files, settings }: &Scope,
    suspects: &mut Vec<Suspect>,
) -> Result<Vec<Record>> {
    let resolver = Resolver::new(source);
    let formats = formats::all(source, &resolver, settings.as_deref());
    let files = box_files(source, files, &formats);
    let coverage =
        files.iter().map(|it| (it.format, it.reading.boxed_pictures().count())).into_grouping_map().sum();
    let best = coverage.into_iter().max_by_key(|&(format, count)| (count, std::cmp::Reverse(format)));
    let (best, count) =
        best.ok_or(DataError::NoBoxes { formats: formats.iter().map(|it| it.name()).collect() })?;
    for BoxFile { reading, failure, .. } in &files {
        match failure {
            Some(error) if count == 0 && reading.file == source.name() => return Err(error.clone()),
            Some(error) if count == 0 => return Err(error.clone().at(reading.file)),
            _ => suspects.extend(failure.iter().map(|error| Suspect::new(reading.file, left_out(error)))),
        }
    }
    let (format, (mut files, others)) =
        (&*formats[best], files.into_iter().partition::<Vec<_>, _>(|it| it.format == best));
    files.iter_mut().for_each(|file| suspects.append(&mut file.reading.suspects));
    let names = files.iter().map(|file| file.reading.file).collect_vec();

    let mut records = merged(files, format.pairing(), &resolver, suspects);
    add_unlabelled(&mut records, format.pairing(), source, &others, suspects);
    format.complete(&names, &mut records, suspects)?;
    image_sets::apply(source, &mut records)?;
    // A picture whose every box is unusable must not pass for one without objects.
    let usable = records.into_values().filter(|record| !record.has_faults || !record.boxes.is_empty());
    let with_split =
        |it: Record| Record { split: it.split.or_else(|| Split::in_path(names::parent(&it.picture))), ..it };
    Ok(usable.map(with_split).collect())
}

/// Those of the `files` that are in one of the `formats`.
pub fn box_files<'a>(
    source: &Source,
    files: &'a [String],
    formats: &[Box<dyn Format + '_>],
) -> Vec<BoxFile<'a>> {
    files.par_iter().filter_map(|file| read(source, file, formats)).collect()
}

fn read<'a>(source: &Source, file: &'a str, formats: &[Box<dyn Format + '_>]) -> Option<BoxFile<'a>> {
    let extension = names::extension(file);
    // A file that the user names may have any ending.
    let is_given =
        source.other_files.is_empty() && !formats.iter().any(|it| it.extensions().contains(&&*extension));
    let mut likely = formats
        .iter()
        .enumerate()
        .filter(|(_, it)| is_given || it.extensions().contains(&&*extension))
        .peekable();
    let failed = |format: usize, error| {
        let mut reading = Reading::new(file);
        if formats[format].pairing() != Pairing::WrittenPath {
            reading.records.push(Record { has_faults: true, ..Record::of(names::stem(file)) });
        }
        BoxFile { format, reading, failure: Some(error) }
    };
    let first = likely.peek()?.0;
    let bytes = match source.read(file) {
        Ok(bytes) => bytes,
        Err(error) => return Some(failed(first, error)),
    };
    // Text in a wrong encoding is a fault only in a box file, and what is left of it tells whether it is one.
    let (text, fault) =
        xml::text(&bytes).map_or_else(|it| (String::from_utf8_lossy(&bytes), Some(it)), |it| (it, None));
    let mut broken = None;
    for (position, format) in likely {
        let mut reading = Reading::new(file);
        match (format.read(&text, &mut reading), fault.clone()) {
            (Ok(false), _) => {}
            (Ok(true), None) => return Some(BoxFile { format: position, reading, failure: None }),
            (_, Some(error)) | (Err(error), None) => broken = broken.or(Some(failed(position, error))),
        }
    }
    broken
}

fn merged(
    files: Vec<BoxFile>,
    pairing: Pairing,
    resolver: &Resolver,
    suspects: &mut Vec<Suspect>,
) -> Records {
    let of_file = |BoxFile { reading: Reading { file, records, .. }, .. }| {
        records.into_par_iter().map(move |record| locate(record, file, pairing, resolver))
    };
    let located: Vec<_> = files.into_par_iter().flat_map(of_file).collect();
    let taken: HashSet<_> =
        located.iter().filter(|it| it.is_counterpart).map(|it| it.record.picture.clone()).collect();
    let mut records = Records::new();
    for Located { file, record, is_counterpart } in located {
        if !is_counterpart && taken.contains(&record.picture) {
            let cause =
                format!("its own picture is missing, and {} has another box file; left out", record.picture);
            suspects.push(Suspect::new(file, cause));
        } else if let Some(earlier) = records.get_mut(&record.picture) {
            merge(earlier, record, suspects);
        } else {
            records.insert(record.picture.clone(), record);
        }
    }
    records
}

fn merge(earlier: &mut Record, record: Record, suspects: &mut Vec<Suspect>) {
    if earlier.split.zip(record.split).is_some_and(|(earlier, later)| earlier != later) {
        suspects.push(Suspect::new(&record.picture, "it is in two splits; kept out of training"));
    }
    if earlier.boxes.is_empty() {
        (earlier.size, earlier.units) = (record.size, record.units);
    }
    if earlier.group.is_empty() {
        earlier.group = record.group;
    }
    earlier.split = earlier.split.max(record.split);
    earlier.has_faults |= record.has_faults;
    earlier.boxes.extend(record.boxes);
}

/// Deals with pictures that lie among labelled ones and have no box file, unless among the `others` of another format.
fn add_unlabelled(
    records: &mut Records,
    pairing: Pairing,
    source: &Source,
    others: &[BoxFile],
    suspects: &mut Vec<Suspect>,
) {
    if pairing == Pairing::WrittenPath {
        return;
    }
    let folders: HashSet<_> = records.keys().map(|picture| names::parent(picture).to_owned()).collect();
    let written = others.iter().flat_map(|file| file.reading.boxed_pictures()).map(names::tidy);
    let boxed: HashSet<_> = written.map(|picture| names::file_name(&picture).to_owned()).collect();
    for picture in source.pictures().iter().filter(|it| folders.contains(names::parent(it))) {
        let fault = match pairing {
            _ if records.contains_key(picture) => continue,
            _ if boxed.contains(names::file_name(picture)) => {
                Some("its boxes are in another format than the others'")
            }
            Pairing::StemOrBackground => None,
            _ => Some("it has no box file"),
        };
        suspects.extend(fault.map(|fault| Suspect::new(picture, format!("{fault}; left out"))));
        records.insert(picture.clone(), Record { has_faults: fault.is_some(), ..Record::of(picture) });
    }
}

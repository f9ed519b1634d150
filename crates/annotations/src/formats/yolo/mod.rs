//! YOLO: a text file for each picture, with a `row` for each object. Other files name the classes and the splits.

mod choice;
mod row;
mod settings;
mod splits;

use std::collections::HashSet;

use itertools::Itertools;
use ocellus_core::Result;
use ocellus_dataset::{Resolver, Source, Suspect, names};

use self::choice::Candidates;
pub use self::choice::source_of_settings;
use self::settings::Settings;
use crate::format::{Format, Pairing};
use crate::reading::Reading;
use crate::record::{Record, Records, Units};

pub struct Yolo<'a> {
    source: &'a Source,
    resolver: &'a Resolver<'a>,
    candidates: Candidates,
    /// Whether the source was found through its settings, and may hold more than they mean.
    is_elsewhere: bool,
}

impl<'a> Yolo<'a> {
    pub fn new(source: &'a Source, resolver: &'a Resolver, given: Option<&str>) -> Self {
        let is_elsewhere = given.is_some_and(|file| file.contains('/'));
        Self { source, resolver, candidates: Candidates::new(source, given), is_elsewhere }
    }

    /// Whether a file without a single sound row is ours all the same: empty, or broken.
    fn is_paired(&self, file: &str, first: Option<&str>) -> bool {
        let (folder, stem) = (names::parent(file), names::stem(file));
        let is_filed = folder.split('/').any(|name| name.eq_ignore_ascii_case("labels"));
        let has_picture =
            || self.resolver.counterpart(folder, stem).or_else(|| self.resolver.by_stem(folder, stem));
        first.is_none_or(|line| is_filed || row::starts_like_one(line)) && has_picture().is_some()
    }
}

impl Format for Yolo<'_> {
    fn name(&self) -> &'static str {
        "YOLO"
    }

    fn extensions(&self) -> &'static [&'static str] {
        &["txt"]
    }

    fn pairing(&self) -> Pairing {
        Pairing::StemOrBackground
    }

    fn read(&self, text: &str, reading: &mut Reading) -> Result<bool> {
        let none = Settings::default();
        let settings = self.candidates.of(names::parent(reading.file)).ok().flatten().unwrap_or(&none);
        let lines = (1..).zip(text.lines()).filter(|(_, line)| !row::is_blank(line)).collect_vec();
        // A title or a header may stand above the rows.
        let first = lines.iter().position(|(_, line)| row::has_numbers(line)).unwrap_or(0);
        let rows =
            lines[first..].iter().map(|&(number, line)| (number, row::parse(line, settings))).collect_vec();
        if rows.iter().all(|(_, row)| row.is_err())
            && !self.is_paired(reading.file, lines.get(first).map(|it| it.1))
        {
            return Ok(false);
        }
        reading.records.push(Record { units: Units::Shares, ..Record::of(names::stem(reading.file)) });
        for (number, row) in rows {
            match row {
                Ok(row::Row { label, rect, remark }) => {
                    remark.into_iter().for_each(|remark| reading.remark(number, remark));
                    reading.add(number, Ok((&label, rect, false)));
                }
                Err(error) => reading.add(number, Err(error)),
            }
        }
        Ok(true)
    }

    fn complete(&self, files: &[&str], records: &mut Records, suspects: &mut Vec<Suspect>) -> Result<()> {
        let folders = files.iter().map(|file| names::parent(file)).unique().collect_vec();
        let chosen: Vec<_> =
            folders.iter().map(|folder| self.candidates.of(folder)).flatten_ok().try_collect()?;
        suspects.extend(folders.iter().filter_map(|folder| self.candidates.overruled(folder)));
        let chosen = chosen.into_iter().unique_by(|settings| &settings.file).collect_vec();
        let named = chosen.iter().map(|settings| splits::named(settings, self.source, self.resolver));
        let mut splits: splits::Splits = named.flatten_ok().try_collect()?;
        if chosen.iter().all(|settings| settings.splits.is_empty()) {
            splits = splits::in_lists(&HashSet::from_iter(files.iter().copied()), self.source, self.resolver);
        }
        if self.is_elsewhere && !splits.is_empty() {
            records.retain(|picture, _| splits.contains_key(picture));
        }
        for (picture, split) in splits {
            records.entry(picture).or_insert_with_key(|picture| Record::of(picture)).split = Some(split);
        }
        suspects.extend(chosen.iter().flat_map(|settings| splits::lost(settings, records)));
        Ok(())
    }
}

//! The pictures of the splits that YOLO's settings or lists name, perhaps by the paths of another machine.

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use itertools::Itertools;
use ocellus_core::{At, Result};
use ocellus_dataset::spelling::folded;
use ocellus_dataset::{Resolver, Source, Split, Suspect, names, text};

use super::settings::{Settings, SplitPath};
use crate::record::Records;

/// No more of a path's end is looked for.
const LONGEST_PATH: usize = 32;

/// By picture.
pub type Splits = BTreeMap<String, Split>;

/// A source's folders of pictures and its text files, under their folded paths.
pub struct Places<'a> {
    source: &'a Source,
    all: OnceCell<HashMap<String, &'a str>>,
}

impl<'a> Places<'a> {
    pub fn new(source: &'a Source) -> Self {
        Self { source, all: OnceCell::new() }
    }

    /// The same settings, with those of their paths that are found.
    pub fn complete(&self, mut settings: Settings) -> Settings {
        for path in &mut settings.splits {
            path.found = self.find(names::parent(&settings.file), &path.written).map(String::from);
        }
        settings
    }

    /// As written from `home`; or else the longest end of the path that exists there or above, which covers Roboflow's
    /// `../train/images`.
    fn find(&self, home: &str, written: &str) -> Option<&'a str> {
        let all = self.all.get_or_init(|| {
            let folders =
                self.source.pictures().iter().map(|it| names::parent(it)).dedup().flat_map(names::ancestors);
            let lists =
                self.source.other_files.iter().map(String::as_str).filter(|it| names::extension(it) == "txt");
            folders.chain(lists).map(|place| (folded(place), place)).collect()
        });
        let tidied = names::tidy(written);
        let parts = tidied.split('/').filter(|part| *part != "..").tail(LONGEST_PATH).collect_vec();
        // Of `test/images`, the end `images` would be the pictures of every split.
        let loses_split = matches!(*parts, [.., split, last] if Split::named(split).is_some() && names::is_picture_folder(last));
        let ends = (0..parts.len() - usize::from(loses_split))
            .map(|start| parts[start..].join("/"))
            .cartesian_product(names::ancestors(home).collect_vec());
        let mut tried = std::iter::once((tidied.clone(), home)).chain(ends);
        tried.find_map(|(end, base)| all.get(&folded(&names::tidy(&format!("{base}/{end}")))).copied())
    }
}

/// Ultralytics insists on `val`, so people who have no such split name the training pictures again. That says nothing.
pub fn named(settings: &Settings, source: &Source, resolver: &Resolver) -> Result<Splits> {
    let mut members = BTreeMap::<Split, BTreeSet<String>>::new();
    let found =
        settings.splits.iter().filter_map(|SplitPath { split, found, .. }| Some((*split, found.as_ref()?)));
    for (split, place) in found.unique() {
        let is_inside = |picture: &&String| names::ancestors(names::parent(picture)).contains(&**place);
        let pictures = match source.other_files.binary_search(place) {
            Ok(_) => listed(source, place, resolver)?,
            Err(_) => source.pictures().iter().filter(is_inside).cloned().collect(),
        };
        members.entry(split).or_default().extend(pictures);
    }
    if members.len() > 1 && members.values().all_equal() {
        return Ok(Splits::new());
    }
    let train = members.get(&Split::Train).cloned();
    members.retain(|&split, pictures| split == Split::Train || train.as_ref() != Some(pictures));
    // A picture of two splits ends in the later, and so stays out of training.
    Ok(members
        .into_iter()
        .flat_map(|(split, pictures)| pictures.into_iter().map(move |it| (it, split)))
        .collect())
}

/// Darknet's `train.txt`, `valid.txt` and `test.txt`, which are among the text files that are no `box_files`.
pub fn in_lists(box_files: &HashSet<&str>, source: &Source, resolver: &Resolver) -> Splits {
    let texts = source
        .other_files
        .iter()
        .filter(|it| names::extension(it) == "txt" && !box_files.contains(it.as_str()));
    let lists = texts.filter_map(|file| Some((Split::named(names::stem(file))?, file))).sorted();
    let pictures = |file| listed(source, file, resolver).unwrap_or_default();
    lists.flat_map(|(split, file)| pictures(file).into_iter().map(move |picture| (picture, split))).collect()
}

fn listed(source: &Source, file: &str, resolver: &Resolver) -> Result<Vec<String>> {
    let bytes = source.read(file).at(file)?;
    let text = text(&bytes).at(file)?;
    let lines = text.lines().map(|line| line.trim().trim_matches('"')).filter(|line| names::is_picture(line));
    Ok(lines.filter_map(|line| resolver.find(file, line)).collect())
}

/// The paths that lead nowhere, if that leaves pictures without a split. Roboflow names splits that it does not write.
pub fn lost(settings: &Settings, records: &Records) -> Vec<Suspect> {
    let has_all =
        records.values().all(|it| it.split.or_else(|| Split::in_path(names::parent(&it.picture))).is_some());
    let missing = settings.splits.iter().filter(|path| !has_all && path.found.is_none());
    let suspect = |SplitPath { split, written, .. }: &SplitPath| {
        Suspect::new(
            &settings.file,
            format!("the `{}` pictures are not at {written}; correct the path", split.name()),
        )
    };
    missing.map(suspect).collect()
}

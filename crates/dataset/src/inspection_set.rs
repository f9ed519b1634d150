//! Good pictures to learn from, and any faulty ones to test on, with their masks.

use std::collections::HashMap;

use itertools::Itertools;
use ocellus_artifact::Cache;
use ocellus_core::{ClassId, DataError, GroupSummary, Picture, Result, Sample, Skipped};
use ocellus_picture::{load, with_range};

use crate::masks::photos_and_masks;
use crate::{Clue, Entry, Facts, Groups, Source, Split, Survey, TestSettings, names, spelling};

/// What the folder, or the class in a list, of the good pictures may be called, in any letter case.
const GOOD_NAMES: [&str; 7] = ["good", "ok", "normal", "pass", "okay", "defectfree", "nodefect"];
const MASK_FOLDER: &str = "groundtruth";

pub struct InspectionSet {
    pub source: Source,
    /// The good ones of the training split.
    pub train: Vec<Specimen>,
    /// The test split, and every faulty picture.
    pub test: Vec<Specimen>,
    pub groups: GroupSummary,
    /// If some have more than eight bits.
    pub range: Option<[f64; 2]>,
    pub skipped: Vec<Skipped>,
}

#[derive(Clone)]
pub struct Specimen {
    pub sample: Sample,
    pub facts: Facts,
    /// Its kind, unless the picture is good.
    pub fault: Option<String>,
    /// The picture that marks the fault's pixels.
    pub mask: Option<String>,
}

impl InspectionSet {
    /// Reads a folder of good pictures, one with a folder `good` beside those of faults, or MVTec AD's layout.
    pub fn open(source: Source, settings: TestSettings, cache: &dyn Cache) -> Result<Self> {
        let (entries, masks, strays) = layout(&source);
        let survey = Survey::new(&source, entries.iter().map(|entry| entry.path.clone()).collect());
        let range = survey.range(entries.partition_point(|entry| entry.split == Split::Train), cache)?;
        let (pictures, unreadable) = survey.examine(&entries, None, range, cache)?;
        if !settings.skip_unreadable {
            unreadable.refuse(&source)?;
        }
        (!pictures.is_empty()).ok_or_else(|| DataError::NoReadablePictures.at(source.path().display()))?;
        let train_count = pictures.partition_point(|(entry, _)| entry.split == Split::Train);
        let clues = pictures.iter().map(|(entry, facts)| Clue { entry, facts }).collect_vec();
        let labels = entries.iter().map(|entry| entry.label.clone()).unique().collect_vec();
        let Groups { numbers, summary: groups, .. } =
            Groups::new(&clues, train_count, &labels, settings.group);
        let masks = masks.iter().into_group_map_by(|mask| mask_key(mask));
        let specimen = |((entry, facts), group): ((&Entry, Facts), u32)| {
            let (path, fault) = (entry.path.clone(), (!is_good(&entry.label)).then(|| entry.label.clone()));
            let mask = fault.as_ref().and_then(|_| mask_of(&path, &masks));
            let sample = Sample { path, digest: facts.digest, class: ClassId(0), group, boxes: Vec::new() };
            Specimen { sample, facts, fault, mask }
        };
        let mut train = pictures.into_iter().zip(numbers).map(specimen).collect_vec();
        let (test, skipped) = (train.split_off(train_count), unreadable.skipped().chain(strays).collect());
        Ok(Self { source, train, test, groups, range, skipped })
    }

    /// One of the source's pictures, with the values of a `range` as black and white.
    pub fn picture(&self, path: &str, range: Option<[f64; 2]>) -> Result<Picture> {
        let picture = self.source.read(path).and_then(|bytes| load(&bytes, &with_range(&[], range)));
        picture.map_err(|error| error.at(self.source.locate(path)))
    }
}

/// The pictures to train on and then the others, the masks, and the pictures of which it is not known whether they are good.
fn layout(source: &Source) -> (Vec<Entry>, Vec<String>, Vec<Skipped>) {
    let (photos, masks) = photos_and_masks(source);
    let in_mask_folder = |path: &String| folders(path).any(|folder| letters(folder) == MASK_FOLDER);
    let (more_masks, photos): (Vec<_>, Vec<_>) = photos.into_iter().partition(in_mask_folder);
    let mut entries = source.listed.clone().unwrap_or_else(|| from_folders(&photos));
    let has_test = entries.iter().any(|entry| entry.split == Split::Test);
    entries.iter_mut().for_each(|entry| entry.split = entry.split.settled(has_test));
    // Where no training picture is called good, all of them are. So are the test pictures of their classes.
    let trained =
        || entries.iter().filter(|entry| entry.split == Split::Train).map(|entry| entry.label.clone());
    let implied =
        if trained().any(|label| is_good(&label)) { Vec::new() } else { trained().unique().collect() };
    let mut strays = Vec::new();
    entries.retain_mut(|entry| {
        let is_train = entry.split == Split::Train;
        if is_good(&entry.label) || (implied.contains(&entry.label) && (is_train || !entry.label.is_empty()))
        {
            entry.label = GOOD_NAMES[0].into();
        } else if entry.label.is_empty() {
            strays.push(Skipped {
                path: entry.path.clone(),
                cause: "no folder says whether it is good".into(),
            });
        } else {
            (entry.split, entry.label) = (Split::Test, spelling::label(&entry.label));
        }
        !entry.label.is_empty()
    });
    entries.sort_by_key(|entry| entry.split);
    (entries, masks.into_iter().map(|mask| mask.path).chain(more_masks).collect(), strays)
}

/// A picture's label is its folder below any split's. A folder that is named as good counts at any depth.
fn from_folders(photos: &[String]) -> Vec<Entry> {
    let split_of =
        |path: &str| folders(path).enumerate().find_map(|(at, name)| Some((at, Split::named(name)?)));
    let has_splits = photos.iter().any(|path| matches!(split_of(path), Some((_, Split::Train))));
    let entry = |path: &String| {
        let (depth, split) =
            split_of(path).filter(|_| has_splits).map_or((0, Split::Train), |(at, split)| (at + 1, split));
        let below = || folders(path).skip(depth);
        let label = below().find(|name| is_good(name)).or(below().last()).unwrap_or_default();
        Entry { label: label.into(), ..Entry::unlabelled(path, split) }
    };
    photos.iter().map(entry).collect()
}

fn folders(path: &str) -> impl Iterator<Item = &str> {
    names::parent(path).split('/').filter(|name| !name.is_empty())
}

fn letters(name: &str) -> String {
    name.to_lowercase().chars().filter(|letter| letter.is_alphabetic()).collect()
}

fn is_good(label: &str) -> bool {
    GOOD_NAMES.contains(&&*letters(label))
}

/// The stem of the photo that a mask belongs to.
fn mask_key(path: &str) -> String {
    let stem = names::stem(path).to_lowercase();
    ["_mask", "-mask", "_gt"].iter().find_map(|end| stem.strip_suffix(end)).unwrap_or(&stem).into()
}

/// Of the masks of its name, the one in a folder of its own folder's name, or else the only one.
fn mask_of(path: &str, masks: &HashMap<String, Vec<&String>>) -> Option<String> {
    let (namesakes, folder) = (masks.get(&mask_key(path))?, folders(path).last().map(str::to_lowercase));
    let beside = namesakes.iter().find(|mask| folders(mask).last().map(str::to_lowercase) == folder);
    beside.or(namesakes.iter().exactly_one().ok()).map(|mask| mask.to_string())
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each picture's split and label, in the order of the set.
    fn read(paths: &str) -> String {
        let source =
            Source::beside("x".as_ref()).narrowed(paths.split(' ').map(String::from).sorted().collect());
        layout(&source).0.iter().map(|entry| format!("{:?} {}", entry.split, entry.label)).join(", ")
    }

    #[test]
    fn only_good_pictures_are_trained_on_in_any_layout() {
        assert_eq!(read("1.png monday/2.png"), "Train good, Train good");
        assert_eq!(read("Bent/1.png OK/monday/2.png loose.png"), "Train good, Test Bent");
        assert_eq!(
            read(
                "x/train/good/1.png x/train/bad/2.png x/test/good/3.png x/test/cut/4.png x/ground_truth/cut/4_mask.png"
            ),
            "Train good, Test cut, Test good, Test bad"
        );
        assert_eq!(
            read("Train/1.png val/2.png val/good/3.png val/cut/4.png"),
            "Train good, Test cut, Test good"
        );
        assert_eq!(read("train/nut/1.png test/nut/2.png test/cut/3.png"), "Train good, Test cut, Test good");
    }

    #[test]
    fn a_mask_is_found_by_its_name_and_its_kind() {
        let all = ["gt/cut/0_mask.png", "gt/hole/0_mask.png", "gt/1.png"].map(String::from);
        let masks = all.iter().into_group_map_by(|mask| mask_key(mask));
        let found =
            ["test/Hole/0.jpg", "test/cut/1.jpg", "test/bent/0.jpg"].map(|path| mask_of(path, &masks));
        assert_eq!(found, [Some(all[1].clone()), Some(all[2].clone()), None]);
    }
}

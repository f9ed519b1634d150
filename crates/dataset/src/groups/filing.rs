//! Pictures that were filed together: in one subfolder, or under one name.

use std::collections::{HashMap, HashSet};

use itertools::Itertools;

use super::clue::{Census, Clue};
use super::partition::sets_of;
use crate::{Split, names};

/// With fewer subfolders, a class could not give one to each fold, and they are more likely kinds than scenes.
const ENOUGH_FOLDERS: usize = 5;
const MOST_DEPTH: usize = 16;

/// What comes before one of these words in a name, or before it and a number, names a photo or a video.
const MARKERS: &str = "rf aug augment augmented augmentation copy flip flipped hflip vflip fliplr flipud mirror mirrored \
    rot rotate rotated rotation crop cropped tile patch frame mp4 mov avi mkv";

/// The pictures of each subfolder, within their split.
pub fn every_subfolder(clues: &[Clue], train_count: usize) -> Vec<Vec<usize>> {
    let keys = clues.iter().enumerate().map(|(at, clue)| (at < train_count, &clue.entry.folder));
    sets_of(keys.map(|key| Some(key).filter(|(_, folder)| !folder.is_empty())))
}

/// The same, at the first depth at which a class has enough subfolders. Namesakes in two classes are one.
pub fn subfolders(clues: &[Clue], train_count: usize, labels: &[String]) -> Vec<Vec<usize>> {
    let labels: HashSet<_> = labels.iter().map(|label| label.to_lowercase()).collect();
    let says_more = |name: &&str| {
        let is_split = Split::named(name).is_some() && name.chars().all(char::is_alphabetic);
        !name.is_empty() && !is_split && !labels.contains(&name.to_lowercase())
    };
    let parents = clues.iter().map(|clue| names::parent(&clue.entry.path));
    let parts: HashMap<_, _> = parents
        .clone()
        .unique()
        .map(|parent| (parent, parent.split('/').filter(says_more).collect_vec()))
        .collect();
    let folders = || clues.iter().map(|clue| &clue.entry.label).zip(parents.clone().map(|it| &parts[it]));
    let depth = |folders: Vec<&Vec<&str>>| {
        let count = |depth: &usize| folders.iter().filter_map(|parts| parts.get(..*depth)).unique().count();
        (1..MOST_DEPTH).find(|depth| count(depth) >= ENOUGH_FOLDERS)
    };
    let by_class = folders().take(train_count).unique().into_group_map();
    let depths: HashMap<_, _> =
        by_class.into_iter().map(|(label, folders)| (label, depth(folders))).collect();
    sets_of(
        folders()
            .enumerate()
            .map(|(at, (label, parts))| Some((at < train_count, parts.get(..(*depths.get(label)?)?)?))),
    )
}

/// The pictures of a class that are named after one original, which is among them if it is there.
pub fn namesakes(clues: &[Clue]) -> Vec<Vec<usize>> {
    let markers: HashSet<_> = MARKERS.split(' ').collect();
    let stems = clues.iter().map(|clue| names::stem(&clue.entry.path).to_lowercase()).collect_vec();
    let originals = stems.iter().map(|stem| original(stem, &markers)).collect_vec();
    let named: HashSet<_> = originals.iter().flatten().copied().collect();
    let keys = itertools::izip!(clues, &stems, &originals).map(|(clue, stem, original)| {
        Some((&clue.entry.label, original.or_else(|| named.get(stem.as_str()).copied())?))
    });
    // A name that most of a class shares, as in `cat_crop_1`, is that of the class.
    let census = Census::new(clues);
    sets_of(keys).into_iter().filter(|set| !census.fills(set, 2)).collect()
}

/// The start of a name up to its first marker, or that after `aug_1_`.
fn original<'a>(stem: &'a str, markers: &HashSet<&str>) -> Option<&'a str> {
    let is_gap = |letter: char| !letter.is_alphanumeric();
    let is_marker =
        |word: &str| markers.contains(word) || markers.contains(word.trim_end_matches(char::is_numeric));
    let (first, rest) = stem.split_once(is_gap)?;
    if first.starts_with("aug") && is_marker(first) {
        let numbered = rest.split_once(is_gap).filter(|(number, _)| number.chars().all(char::is_numeric));
        return Some(numbered.map_or(rest, |(_, name)| name));
    }
    // Up to the marker there may be only a word for the whole set, as in `my_frame_1_jpg.rf.…`.
    let export = stem.find(".rf.");
    let marker = rest.split(is_gap).find(|word| is_marker(word)).and_then(|word| stem.substr_range(word));
    let start = export.or(marker.map(|range| range.start))?;
    Some(stem[..start].trim_end_matches(is_gap)).filter(|name| !name.is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_gives_its_original() {
        let cases = [
            ("photo7_jpg.rf.0a1b", Some("photo7_jpg")),
            ("img_12_rot90", Some("img_12")),
            ("img_12 - copy (2)", Some("img_12")),
            ("aug_3_img_12", Some("img_12")),
            ("walk.mp4-0031", Some("walk")),
            ("clip3_frame_0012", Some("clip3")),
            ("frame_0012", None),
            ("cat (2)", None),
            ("carrot_5", None),
        ];
        for (stem, expected) in cases {
            assert_eq!(original(stem, &MARKERS.split(' ').collect()), expected, "{stem}");
        }
    }
}

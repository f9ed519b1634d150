//! Masks that lie among the photos that they outline.
//!
//! A name alone proves nothing, since `mask` can be a class. So a few pictures of each way of naming are looked at.

use std::cell::LazyCell;
use std::collections::BTreeMap;

use itertools::Itertools;
use ocellus_core::{Picture, Skipped};
use ocellus_picture::decode_to_show;

use crate::{Source, names};

/// In a file's or a folder's name.
#[rustfmt::skip]
const WORDS: [&str; 16] = [
    "mask", "masks", "seg", "segmentation", "segmentations", "segmentationclass", "segmentationobject", "gt", "truth",
    "groundtruth", "label", "labels", "annotation", "annotations", "trimap", "trimaps",
];
const LOOKS: usize = 7;
/// In a mask at least this share of the pixels is like the one before.
const FLAT: f32 = 0.9;

/// A source's pictures without the masks, and those.
pub fn photos_and_masks(source: &Source) -> (Vec<String>, Vec<Skipped>) {
    let masks = masks(source);
    let is_photo = |path: &&String| masks.binary_search_by(|mask| mask.path.cmp(path)).is_err();
    (source.pictures().iter().filter(is_photo).cloned().collect(), masks)
}

/// The masks among a source's pictures, in byte order of path.
fn masks(source: &Source) -> Vec<Skipped> {
    let is_word = |word: &str| WORDS.iter().any(|known| known.eq_ignore_ascii_case(word));
    let parts = |name| str::split(name, |letter: char| !letter.is_alphanumeric());
    let by_stem = LazyCell::new(|| source.pictures().iter().into_group_map_by(|path| names::stem(path)));
    // Under each way of naming, the pictures that may be masks, each with its photo.
    let mut kinds = BTreeMap::<_, Vec<_>>::new();
    for paths in source.pictures().chunk_by(|a, b| names::parent(a) == names::parent(b)) {
        let parent = names::parent(&paths[0]);
        let folder = parent.split('/').rfind(|name| parts(name).any(is_word));
        let has_two_formats = !paths.iter().map(|path| path.rsplit('.').next()).all_equal();
        for path in paths {
            let stem = names::stem(path);
            let ends = [
                stem.rsplit_once(['_', '-', '.', ' ']),
                stem.split_once(['_', '-']).map(|(word, rest)| (rest, word)),
            ];
            let worded = ends.into_iter().flatten().find(|(_, word)| is_word(word));
            let is_named = folder.is_some() || worded.is_some();
            let namesakes =
                (is_named || has_two_formats).then(|| by_stem.get(worded.map_or(stem, |(rest, _)| rest)));
            let Some(namesakes) = namesakes.flatten() else { continue };
            let others = || namesakes.iter().take(64).filter(|other| **other != path);
            let beside = others().find(|other| names::parent(other) == parent);
            let elsewhere =
                || others().find(|other| folder.is_none_or(|name| !other.split('/').contains(name)));
            if let Some(photo) = beside.or_else(|| elsewhere().filter(|_| is_named)) {
                let kind = (folder, worded.map(|(_, word)| word), names::extension(path));
                kinds.entry(kind).or_default().push([path, *photo]);
            }
        }
    }
    let flatness = |path: &String| Some(flatness(&decode_to_show(&source.read(path).ok()?).ok()?));
    let is_mask = |pair: &&[&String; 2]| {
        flatness(pair[0]).is_some_and(|mask| {
            mask >= FLAT && flatness(pair[1]).is_some_and(|photo| 1.0 - photo > 2.0 * (1.0 - mask))
        })
    };
    let are_masks = |pairs: &Vec<[&String; 2]>| {
        let some = pairs.iter().step_by(pairs.len().div_ceil(LOOKS));
        2 * some.clone().filter(is_mask).count() > some.count()
    };
    let skipped = |[mask, photo]: [&String; 2]| Skipped {
        path: mask.clone(),
        cause: format!("it is the mask of {photo}"),
    };
    kinds.into_values().filter(are_masks).flatten().sorted().map(skipped).collect()
}

impl Source {
    pub fn without_masks(self) -> Self {
        let photos = photos_and_masks(&self).0;
        self.narrowed(photos)
    }
}

fn flatness(picture: &Picture) -> f32 {
    let bytes = picture.bytes();
    let same = bytes.iter().zip(&bytes[picture.shape.channels..]).filter(|(a, b)| a == b).count();
    same as f32 / bytes.len() as f32
}

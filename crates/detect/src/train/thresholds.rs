//! Thresholds by which held-out photos can be judged, because they were chosen on other ones.

use std::collections::HashMap;

use itertools::Itertools;
use ocellus_core::Detection;

use super::TrainingSet;

const FOLDS: usize = 10;

/// Some photos by their positions, with all that was found in each.
pub type Found = Vec<(usize, Vec<Detection>)>;

/// By the position of each held-out photo. Their groups are dealt to folds, and each fold gets the `threshold` for what
/// was `found` outside it.
pub fn unseen_thresholds(
    set: &TrainingSet,
    found: &Found,
    threshold: &dyn Fn(Found) -> f32,
) -> HashMap<usize, f32> {
    let held = || set.photos.iter().enumerate().filter(|(_, photo)| photo.held_out);
    let folds: HashMap<_, _> =
        held().map(|(_, photo)| photo.group).unique().zip((0..FOLDS).cycle()).collect();
    let outside = |fold| {
        found.iter().filter(|(at, _)| folds.get(&set.photos[*at].group) != Some(&fold)).cloned().collect()
    };
    let thresholds = Vec::from_fn(FOLDS, |fold| threshold(outside(fold)));
    held().map(|(at, photo)| (at, thresholds[folds[&photo.group]])).collect()
}

//! The manifest of a data set. Pixels live elsewhere, under each sample's digest.

use std::collections::HashMap;
use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::{Digest, GroupSummary};

/// Labelled pictures, split into training and test samples, each in byte order of path.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Dataset {
    /// In byte order; a [`ClassId`] is a position here.
    pub classes: Vec<String>,
    /// With two classes, the one that true and false positives refer to.
    pub positive: Option<ClassId>,
    pub train: Vec<Sample>,
    pub test: Vec<Sample>,
    /// Whether the source came with its test split, so that we did not choose it.
    pub test_given: bool,
    /// For each test sample, whether it repeats a training picture or is related to one.
    pub test_seen: Vec<bool>,
    /// Whether nothing was held out because it would have been only a few groups.
    pub has_few_groups: bool,
    pub groups: GroupSummary,
    /// The [`Range`](crate::Prepare::Range) of the training pictures, if some have more than eight bits.
    pub range: Option<[f64; 2]>,
    /// Masks, pictures in no class, and the unreadable ones that the settings allowed us to leave out.
    pub skipped: Vec<Skipped>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Sample {
    /// Relative to the source, with forward slashes.
    pub path: String,
    pub digest: Digest,
    pub class: ClassId,
    /// Samples of one group stay on one side of every split. Numbered across both splits.
    pub group: u32,
    pub boxes: Vec<Annotation>,
}

impl Sample {
    /// Their positions group by group, with the groups in a random order that follows their content. For each place in
    /// that order, the places of its group come too.
    pub fn by_group(samples: &[&Self], seed: u64) -> (Vec<usize>, Vec<Range<usize>>) {
        let mut lots = HashMap::new();
        for sample in samples {
            let own = sample.digest.child(seed);
            lots.entry(sample.group).and_modify(|lot| *lot = own.min(*lot)).or_insert(own);
        }
        let mut order = Vec::from_iter(0..samples.len());
        order.sort_by_key(|&at| (lots[&samples[at].group], samples[at].group));
        let mut groups = Vec::new();
        for group in order.chunk_by(|&a, &b| samples[a].group == samples[b].group) {
            groups.extend(std::iter::repeat_n(groups.len()..groups.len() + group.len(), group.len()));
        }
        (order, groups)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct ClassId(pub u32);

impl ClassId {
    pub fn new(index: usize) -> Self {
        Self(index as u32)
    }

    #[inline]
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Skipped {
    pub path: String,
    pub cause: String,
}

/// One object in a picture.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Annotation {
    pub rect: Rect,
    pub class: ClassId,
    /// Marked difficult or crowd: it counts neither as a miss nor as a false alarm.
    pub ignored: bool,
}

/// An object that a detector found.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Detection {
    pub label: String,
    pub rect: Rect,
    pub score: f32,
}

impl Detection {
    /// Scores are scaled so that the threshold chosen in training is this.
    pub const THRESHOLD: f32 = 0.5;
}

/// A box in pixels of the picture as a viewer shows it, from its top left corner.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Rect {
    pub x: f32,
    pub y: f32,
    pub width: f32,
    pub height: f32,
}

impl Rect {
    pub fn area(self) -> f32 {
        self.width * self.height
    }

    pub fn around((x, y): (f32, f32), width: f32, height: f32) -> Self {
        Self { x: x - width / 2.0, y: y - height / 2.0, width, height }
    }

    /// The same box in a picture that is resized by these factors.
    #[must_use]
    pub fn scaled(self, across: f32, down: f32) -> Self {
        Self { x: self.x * across, y: self.y * down, width: self.width * across, height: self.height * down }
    }

    /// The side of the square with the same area.
    pub fn size(self) -> f32 {
        self.area().sqrt()
    }

    pub fn center(self) -> (f32, f32) {
        (self.x + self.width / 2.0, self.y + self.height / 2.0)
    }

    pub fn contains(self, (x, y): (f32, f32)) -> bool {
        (self.x..=self.x + self.width).contains(&x) && (self.y..=self.y + self.height).contains(&y)
    }

    /// The part that lies in both; it has no area if they do not meet.
    pub fn intersection(self, other: Self) -> Self {
        let (x, y) = (self.x.max(other.x), self.y.max(other.y));
        let right = (self.x + self.width).min(other.x + other.width);
        let bottom = (self.y + self.height).min(other.y + other.height);
        Self { x, y, width: (right - x).max(0.0), height: (bottom - y).max(0.0) }
    }

    /// Whether most of it lies in `whole`, as one person does in a box around a crowd.
    pub fn is_inside(self, whole: Self) -> bool {
        self.intersection(whole).area() >= 0.7 * self.area()
    }

    /// Intersection over union.
    pub fn iou(self, other: Self) -> f32 {
        let shared = self.intersection(other).area();
        if shared > 0.0 { shared / (self.area() + other.area() - shared) } else { 0.0 }
    }
}

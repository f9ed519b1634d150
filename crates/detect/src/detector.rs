//! From a picture to labelled boxes.

use std::ops::Range;

use image::DynamicImage;
use ocellus_classifier::{Classifier, load_all, node, settings};
use ocellus_core::{Error, Part, Picture, Registry, Result, Shape};
use ocellus_data::{Detection, decode, peek};
use rayon::prelude::*;

use crate::finder::{Calibration, Finder, Scrutiny};
use crate::frame::Frame;
use crate::pyramid::Pyramid;
use crate::scene::Scene;
use crate::scorer::Scorer;
use crate::suppress::Candidate;

/// A picture is never enlarged by more: nothing would be left to recognise.
pub const MOST_ENLARGEMENT: f32 = 4.0;
/// The files and pixels that are in memory at once, unless one picture has more.
const BATCH_BYTES: usize = 128 << 20;

/// All that is needed to find objects of one or more labels.
pub struct Detector {
    pub(crate) finders: Vec<Finder>,
    /// Whether pictures are searched in colour, as they were learned, or in grey.
    pub color: bool,
}

/// What to look for. A size is the side of the square that has a box's area, in pixels.
#[derive(Clone, Copy, Debug)]
pub struct Sought {
    /// The least score, from 0 to 1. Scores are scaled so that the threshold chosen in training is 0.5.
    pub threshold: f32,
    /// Without one, a size that suits the objects that were trained on.
    pub min_size: Option<f32>,
    pub max_size: Option<f32>,
}

impl Default for Sought {
    fn default() -> Self {
        Self { threshold: 0.5, min_size: None, max_size: None }
    }
}

impl Sought {
    /// Every box that survives suppression, as curves need.
    pub const ALL: Self = Self { threshold: 0.0, min_size: None, max_size: None };
}

impl Detector {
    /// The name of a detector's root part.
    pub const PART: &str = "detector";

    /// The objects in an image, the surest first.
    pub fn detect(&self, image: &DynamicImage, sought: Sought) -> Result<Vec<Detection>> {
        self.detect_picture(ocellus_data::from_image(image), sought)
    }

    pub fn detect_picture(&self, picture: Picture, sought: Sought) -> Result<Vec<Detection>> {
        self.check(sought)?;
        let detail = |finder: &Finder| finder.finest_size() / sizes(finder, sought).start;
        let scene = Scene::new(picture, self.color, self.finders.iter().map(detail).fold(0.0, f32::max));
        let mut found = Vec::new();
        for finder in &self.finders {
            let candidates = finder.find(&scene, sizes(finder, sought))?;
            found.extend(candidates.into_iter().map(|candidate| detection(&finder.label, candidate)));
        }
        found.retain(|found| found.score >= sought.threshold);
        found.sort_by(|a, b| b.score.total_cmp(&a.score));
        Ok(found)
    }

    /// An outcome for each input, which `read` turns into a picture file's bytes. Pictures are searched on
    /// all threads, and only some tens of megapixels at a time.
    pub fn detect_each<T>(
        &self,
        inputs: &[T],
        read: impl Fn(&T) -> Result<Vec<u8>>,
        sought: Sought,
    ) -> Vec<Result<(Shape, Vec<Detection>)>> {
        let detect = |bytes: Result<Vec<u8>>| {
            let picture = decode(&bytes?)?;
            Ok((picture.shape, self.detect_picture(picture, sought)?))
        };
        let (mut outcomes, mut batch, mut load) = (Vec::with_capacity(inputs.len()), Vec::new(), 0);
        for bytes in inputs.iter().map(read) {
            let weight = bytes.as_ref().map_or(0, |bytes| bytes.len() + peek(bytes).map_or(0, Shape::values));
            if load + weight > BATCH_BYTES {
                outcomes.par_extend(batch.par_drain(..).with_max_len(1).map(detect));
                load = 0;
            }
            batch.push(bytes);
            load += weight;
        }
        outcomes.par_extend(batch.into_par_iter().with_max_len(1).map(detect));
        outcomes
    }

    /// Refuses sizes that cannot be searched.
    pub fn check(&self, sought: Sought) -> Result<()> {
        self.finders.iter().try_for_each(|finder| {
            let (Range { start, end }, least) = (sizes(finder, sought), least_size(finder).floor());
            if start >= least.max(1.0) && start <= end {
                return Ok(());
            }
            Err(Error::new(format!("`{}` cannot be sought at sizes from {start} to {end}", finder.label))
                .remedy(format!("ask for a smallest size of {least} or more, and no more than the largest")))
        })
    }

    pub fn labels(&self) -> impl Iterator<Item = &str> {
        self.finders.iter().map(|finder| finder.label.as_str())
    }

    /// For each label, the width and height of its window and its default smallest size.
    pub fn windows(&self) -> impl Iterator<Item = ([usize; 2], f32)> {
        self.finders.iter().map(|finder| (finder.scanner.frame.pixels, finder.min_size))
    }

    pub fn save(&self) -> Part {
        node(Self::PART, &self.color, self.finders.iter().map(Finder::save))
    }

    /// Reads a detector, or a classifier of two classes to use as one.
    pub fn load(part: &Part, registry: &Registry) -> Result<Self> {
        if part.name != Self::PART {
            return Self::from_classifier(Classifier::load(part, registry)?);
        }
        Ok(Self {
            finders: load_all(&part.children, |finder| Finder::load(finder, registry))?,
            color: settings(part)?,
        })
    }

    /// Finds the positive class of a classifier whose pictures each show one object from edge to edge.
    pub fn from_classifier(classifier: Classifier) -> Result<Self> {
        let decision = &classifier.decision;
        let positive = decision.positive.filter(|_| decision.classes.len() == 2).ok_or_else(|| {
            Error::new(format!("a classifier of {} classes cannot find objects", decision.classes.len()))
                .remedy("use one of two classes, or make a detector with `ocellus train --boxes`")
        })?;
        let label = decision.classes[positive.index()].clone();
        let odds = decision.threshold.map_or(1.0, |threshold| threshold / (1.0 - threshold));
        let calibration = Calibration { weights: [1.0, 0.0], threshold: odds.ln().clamp(-30.0, 30.0) as f32 };
        let Shape { width, height, .. } = classifier.main_leaf().shape;
        let frame = Frame { pixels: [width, height], context: 1.0, aspect: width as f32 / height as f32 };
        let pyramid = Pyramid { step: width.min(height).div_ceil(10), scales_per_octave: 4 };
        let color = classifier.leaves().any(|leaf| leaf.shape.channels > 1);
        let (scanner, min_size) = (Scorer { classifier, frame }, frame.object_size());
        let scrutiny = Scrutiny::default();
        let finder = Finder {
            label,
            scanner,
            verifier: None,
            regressor: None,
            pyramid,
            min_size,
            scrutiny,
            calibration,
        };
        Ok(Self { finders: vec![finder], color })
    }
}

fn least_size(finder: &Finder) -> f32 {
    finder.scanner.frame.object_size() / MOST_ENLARGEMENT
}

fn sizes(finder: &Finder, sought: Sought) -> Range<f32> {
    let largest = sought.max_size.unwrap_or(f32::INFINITY);
    sought.min_size.unwrap_or(finder.min_size.min(largest))..largest
}

/// Scores are squashed into 0…1 by a curve with long tails, so that rounding makes no ties.
pub fn detection(label: &str, Candidate { rect, score }: Candidate) -> Detection {
    Detection { label: label.to_owned(), rect, score: 0.5 + 0.5 * score / score.hypot(1.0) }
}

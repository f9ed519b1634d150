//! The steps of training, label by label.

use itertools::Itertools;
use ocellus_core::{ClassId, Detection, LabelTraining, Result, generator};
use rayon::prelude::*;

use super::detail::details;
use super::geometry::Geometry;
use super::plan::afford;
use super::sampling::ClassPhotos;
use super::symmetry::may_mirror;
use super::thresholds::{Found, unseen_thresholds};
use super::trainer::Trainer;
use super::training_set::Loaded;
use super::{Plan, TrainingSet};
use crate::Detector;
use crate::class_detector::ClassDetector;
use crate::sliding_window::{SlidingWindow, detection};
use crate::suppress::Candidate;

/// With fewer objects than this, the held-out ones are too precious to leave out of the final fit.
const PLENTY: usize = 1000;

/// In a crop, a box that overlaps the object this much has found it.
const ROUGHLY_RIGHT: f32 = 0.4;
/// The program, and the tiles and patches that are being worked on.
const OVERHEAD: usize = 128 << 20;
/// Backgrounds beyond this much are varied enough as they are.
const MOST_RIPPLED_BYTES: usize = 64 << 20;

pub struct Trained {
    pub detector: Detector,
    /// In the order of the labels.
    pub labels: Vec<LabelTraining>,
    /// What was found in the held-out photos before they were learned from, by thresholds that did not see them.
    pub held_out: Found,
}

/// Trains a detector for each label, which must have an object. `threshold` chooses a label's from the raw scores
/// of what was found.
pub fn train(set: &TrainingSet, plan: &Plan, threshold: &dyn Fn(ClassId, Found) -> f32) -> Result<Trained> {
    let classes = (0..set.labels.len()).map(ClassId::new);
    let geometries = classes.clone().map(|class| Geometry::new(set, class, plan)).collect_vec();
    let color = plan.settings.color.unwrap_or_else(|| set.is_mostly_color());
    let photos = load(set, plan, &geometries, color)?;
    let memory =
        plan.memory.saturating_sub(OVERHEAD + photos.iter().map(|it| it.scene.bytes()).sum::<usize>());
    let (held, kept): (Vec<&Loaded>, Vec<_>) = photos.iter().partition(|photo| photo.held_out);
    let mirrors = may_mirror(&kept, set.labels.len());

    let mut held_out: Found = held.iter().map(|photo| (photo.position, Vec::new())).collect();
    let (mut detectors, mut labels) = (Vec::new(), Vec::new());
    for (class, label, geometry, mirror) in itertools::izip!(classes, &set.labels, geometries, mirrors) {
        let of = |photos: Vec<_>| ClassPhotos { photos, class, seed: plan.seed };
        let (kept, held, all) = (of(kept.clone()), of(held.clone()), of([&kept[..], &held].concat()));
        let mut trainer =
            Trainer::new(plan, &kept, label, geometry, plan.settings.mirror.unwrap_or(mirror), memory)?;
        trainer.bootstrap(&kept)?;
        let mined = trainer.negatives[1..].iter().map(Vec::len).collect();
        // Where no held-out photo shows the label, the others have to serve for the threshold too.
        let judged = if held.objects().is_empty() { &all } else { &held };
        trainer.normalize_scores(judged)?;
        let found = judged.photos.par_iter().map(|photo| search(&trainer.detector, photo, set));
        let found: Found = found.collect::<Result<_>>()?;
        trainer.detector.calibration.threshold = threshold(class, found.clone());
        let thresholds = unseen_thresholds(set, &found, &|found| threshold(class, found));
        for ((at, detections), (_, found)) in held_out.iter_mut().rev().zip(found.iter().rev()) {
            let threshold = thresholds[at];
            let shifted = found.iter().map(|it| Candidate { rect: it.rect, score: it.score - threshold });
            detections.extend(shifted.map(|candidate| detection(label, candidate)));
        }
        let objects = all.objects().len();
        if objects < PLENTY && !held.photos.is_empty() {
            trainer.refit(&all, kept.photos.len())?;
        }
        let (window, min_size) = (geometry.scanner.pixels, geometry.min_size.into());
        labels.push(LabelTraining { objects, window, min_size, mined });
        detectors.push(trainer.detector);
    }
    Ok(Trained { detector: Detector::new(SlidingWindow { classes: detectors, color }), labels, held_out })
}

/// The photos in their order, and then a rippled copy of each background.
fn load(set: &TrainingSet, plan: &Plan, geometries: &[Geometry], color: bool) -> Result<Vec<Loaded>> {
    afford(OVERHEAD, plan.memory)?;
    let mut photos = set.load(color, &details(&set.photos, geometries), plan.memory - OVERHEAD)?;
    let size = geometries.iter().map(|geometry| geometry.min_size).fold(f32::INFINITY, f32::min);
    let seed = plan.seed;
    let backgrounds =
        photos.iter().filter(|photo| photo.boxes.is_empty() && !photo.held_out).scan(0, |bytes, photo| {
            *bytes += photo.scene.bytes();
            (*bytes <= MOST_RIPPLED_BYTES).then_some(photo)
        });
    let ripple =
        |(index, photo): (usize, &Loaded)| photo.rippled(size, &mut generator(seed, "ripple", index as u64));
    let rippled: Vec<_> = backgrounds.collect_vec().into_par_iter().enumerate().map(ripple).collect();
    photos.extend(rippled);
    Ok(photos)
}

/// A crop is searched only for an object of about its own size, and its border is no place for one.
fn search(detector: &ClassDetector, photo: &Loaded, set: &TrainingSet) -> Result<(usize, Vec<Detection>)> {
    let found = if photo.is_crop {
        let object = photo.boxes[0].rect;
        let found = detector.find(&photo.scene, 0.8 * object.size()..1.2 * object.size())?;
        found.into_iter().filter(|it| it.rect.iou(object) >= ROUGHLY_RIGHT).take(1).collect()
    } else {
        detector
            .find(&photo.scene, detector.min_size.min(0.8 * photo.scene.bounds().size())..f32::INFINITY)?
    };
    let place = |rect| set.photos[photo.position].place(rect);
    let raw =
        |Candidate { rect, score }| Detection { label: detector.label.clone(), rect: place(rect), score };
    Ok((photo.position, found.into_iter().map(raw).collect()))
}

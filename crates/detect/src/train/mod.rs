//! From pictures with boxes, or crops and backgrounds, to a detector.

mod detail;
mod learner;
mod material;
mod mine;
mod outline;
mod settings;
mod spots;
mod symmetry;
mod threshold;
mod trainer;
mod vary;

use itertools::Itertools;
use ocellus_core::random::generator;
use ocellus_core::results::LabelTraining;
use ocellus_core::{ClassId, Error, Result};
use ocellus_data::Detection;
use rayon::prelude::*;

use self::detail::details;
pub use self::learner::Learner;
use self::material::Loaded;
pub use self::material::{Material, Photo};
use self::outline::Outline;
pub use self::settings::TrainingSettings;
use self::spots::Ground;
use self::symmetry::may_mirror;
use self::threshold::Outcomes;
use self::trainer::Trainer;
use crate::detector::detection;
use crate::finder::Finder;
use crate::suppress::Candidate;
use crate::{Detector, Judged, Verdict};

/// With fewer objects than this, the held-out ones are too precious to leave out of the final fit.
const PLENTY: usize = 1000;
/// For the threshold, a box that overlaps its object this much is right.
const ROUGHLY_RIGHT: f64 = 0.4;
/// The program, and the tiles and patches that are being worked on.
const OVERHEAD: usize = 128 << 20;
/// Backgrounds beyond this much are varied enough as they are.
const MOST_RIPPLED_BYTES: usize = 64 << 20;

/// How to train a detector.
pub struct Plan<'a> {
    pub settings: &'a TrainingSettings,
    pub scanner: Learner<'a>,
    pub verifier: Option<Learner<'a>>,
    pub seed: u64,
    /// The bytes that training may use.
    pub memory: usize,
}

pub struct Trained {
    pub detector: Detector,
    /// In the order of the labels.
    pub labels: Vec<LabelTraining>,
    /// The positions of the held-out photos, with all that was found in each before it was learned from.
    pub held_out: Vec<(usize, Vec<Detection>)>,
}

/// Trains a finder for each label, which must have an object.
pub fn train(material: &Material, plan: &Plan) -> Result<Trained> {
    let classes = (0..material.labels.len()).map(ClassId::new);
    let outlines = classes.clone().map(|class| Outline::new(material, class, plan)).collect_vec();
    let color = plan.settings.color.unwrap_or_else(|| material.is_mostly_color());
    let photos = load(material, plan, &outlines, color)?;
    let memory =
        plan.memory.saturating_sub(OVERHEAD + photos.iter().map(|it| it.scene.bytes()).sum::<usize>());
    let (kept, held): (Vec<_>, Vec<_>) = photos.iter().partition(|photo| !photo.held_out);
    let mirrors = may_mirror(&kept, material.labels.len());

    let held_out = photos.iter().positions(|photo| photo.held_out).map(|at| (at, Vec::new())).collect();
    let mut trained =
        Trained { detector: Detector { finders: Vec::new(), color }, labels: Vec::new(), held_out };
    for (class, label, outline, mirror) in itertools::izip!(classes, &material.labels, outlines, mirrors) {
        let ground = |photos: Vec<_>| Ground { photos, class, seed: plan.seed };
        let (kept, held, all) =
            (ground(kept.clone()), ground(held.clone()), ground([&kept[..], &held].concat()));
        let mut trainer =
            Trainer::new(plan, &kept, label, outline, plan.settings.mirror.unwrap_or(mirror), memory)?;
        trainer.bootstrap(&kept)?;
        let mined = trainer.negatives[1..].iter().map(Vec::len).collect();

        let found = calibrate(&mut trainer, &held, &all, material, plan.settings)?;
        for ((photo, detections), found) in trained.held_out.iter_mut().zip(found) {
            let place = |it: Candidate| Candidate { rect: material.photos[*photo].place(it.rect), ..it };
            detections.extend(found.into_iter().map(|candidate| detection(label, place(candidate))));
        }
        let objects = all.objects().len();
        if objects < PLENTY && !held.photos.is_empty() {
            trainer.absorb(&all, kept.photos.len())?;
        }
        let (window, min_size) = (outline.scanner.pixels, outline.min_size.into());
        trained.labels.push(LabelTraining { objects, window, min_size, mined });
        trained.detector.finders.push(trainer.finder);
    }
    Ok(trained)
}

impl Plan<'_> {
    /// The random negatives count as one round.
    fn negatives_per_round(&self) -> usize {
        self.scanner.negatives.div_ceil(self.settings.rounds + 1)
    }
}

/// The photos in their order, and then a rippled copy of each background.
fn load(material: &Material, plan: &Plan, outlines: &[Outline], color: bool) -> Result<Vec<Loaded>> {
    afford(OVERHEAD, plan.memory)?;
    let held_out = material.held_out(plan.settings.held_out, plan.seed);
    let details = details(&material.photos, &held_out, outlines);
    let mut photos = material.load(&held_out, color, &details, plan.memory - OVERHEAD)?;
    let size = outlines.iter().map(|outline| outline.min_size).fold(f32::INFINITY, f32::min);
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

fn afford(bytes: usize, budget: usize) -> Result<()> {
    if bytes <= budget {
        return Ok(());
    }
    Err(Error::new(format!(
        "training needs an estimated {} MiB more memory than the budget has",
        (bytes - budget).div_ceil(1 << 20)
    ))
    .remedy("raise --memory, or lower `positives`, `negatives` or `window`"))
}

/// Sets the finder's weights and threshold on the `held` photos or, if they show no object, on `all`. Gives
/// what is then found in each held one.
fn calibrate(
    trainer: &mut Trainer,
    held: &Ground,
    all: &Ground,
    material: &Material,
    settings: &TrainingSettings,
) -> Result<Vec<Vec<Candidate>>> {
    let ground = if held.objects().is_empty() { all } else { held };
    trainer.weigh(ground)?;
    let finder = &trainer.finder;
    let mut found: Vec<_> =
        ground.photos.par_iter().map(|photo| search(finder, photo)).collect::<Result<_>>()?;
    let outcomes = outcomes(ground, &found, &material.labels);
    let scenery = ground.photos.iter().filter(|photo| !photo.is_crop);
    let megapixels = scenery.map(|photo| f64::from(photo.scene.bounds().area())).sum::<f64>() / 1e6;
    let threshold = if material.has_crops() {
        outcomes.allowing((settings.false_alarms * megapixels) as usize)
    } else {
        outcomes.best_balance()
    };
    trainer.finder.calibration.threshold = threshold;
    found.iter_mut().flatten().for_each(|candidate| candidate.score -= threshold);
    Ok(found.split_off(found.len() - held.photos.len()))
}

/// A crop is searched only for an object of about its own size, and its border is no place for one.
fn search(finder: &Finder, photo: &Loaded) -> Result<Vec<Candidate>> {
    if !photo.is_crop {
        return finder
            .find(&photo.scene, finder.min_size.min(0.8 * photo.scene.bounds().size())..f32::INFINITY);
    }
    let object = photo.boxes[0].rect;
    let found = finder.find(&photo.scene, 0.8 * object.size()..1.2 * object.size())?;
    Ok(found.into_iter().filter(|it| f64::from(it.rect.iou(object)) >= ROUGHLY_RIGHT).take(1).collect())
}

fn outcomes(ground: &Ground, found: &[Vec<Candidate>], labels: &[String]) -> Outcomes {
    let judge = |(photo, found): (&&Loaded, &Vec<Candidate>)| {
        let label = &labels[ground.class.index()];
        let found = found.iter().map(|it| Detection { label: label.clone(), rect: it.rect, score: it.score });
        Judged::new(photo.scene.shape, found.collect(), &photo.boxes, labels, ROUGHLY_RIGHT).found
    };
    let ranked =
        ground.photos.iter().zip(found).flat_map(judge).sorted_by(|a, b| b.0.score.total_cmp(&a.0.score));
    let (false_alarms, right): (Vec<_>, Vec<_>) =
        ranked.partition(|(_, verdict)| *verdict == Verdict::FalseAlarm);
    let scores = |found: Vec<(Detection, Verdict)>| found.into_iter().map(|(it, _)| it.score).collect();
    Outcomes { objects: ground.objects().len(), right: scores(right), false_alarms: scores(false_alarms) }
}

//! The training of a head: the backbone's pass over the pictures, and then the steps, which can be resumed.

use itertools::Itertools;
use ndarray::Axis;
use ocellus_artifact::{Cache, Floats};
use ocellus_backprop::{Optimizer, Schedule, Tape, Weights, backward, forward};
use ocellus_core::{ClassId, Digest, Generator, LabelTraining, Part, Picture, Result, generator};
use ocellus_math::add_scaled;
use ocellus_network::tiles;
use rand::RngExt;
use rand::distr::weighted::WeightedIndex;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::backbone::{Backbone, Maps};
use super::head::{Head, Standard};

use super::loss::Targets;
use super::model::{Fitted, NetworkDetector};
use super::settings::HeadSettings;
use super::views::{Example, Framing, mirrored, random_part, within};
use crate::Detector;
use crate::model::scaled_score;
use crate::train::{Found, Trained, TrainingSet, afford, may_mirror_all, unseen_thresholds};

/// The held-out pictures are judged after this share of the steps, and then learned from too.
const JUDGED_AT: f32 = 0.75;
/// A logit.
const USUAL_THRESHOLD: f32 = -0.4;
const DOUBTED_OBJECTS: f32 = 5.0;
const BATCH: usize = 8;
/// The share of the backbone's channels that each example goes without.
const DROPOUT: f32 = 0.2;
/// The program, the network and the optimizer; and a tile's way through them, with the picture that it is from.
const FIXED_BYTES: usize = 200 << 20;
const THREAD_BYTES: usize = 100 << 20;
const STEPS_PER_CHECKPOINT: usize = 100;
/// The backbone's channels are standardised by so many examples.
const STANDARD_EXAMPLES: usize = 32;

pub struct HeadPlan<'a> {
    pub settings: &'a HeadSettings,
    /// The part of the pretrained network.
    pub network: Part,
    pub range: Option<[f64; 2]>,
    pub seed: u64,
    /// The bytes that training may use.
    pub memory: usize,
    pub cache: &'a dyn Cache,
    /// The hash of all that shapes the result, under which an unfinished one is kept.
    pub key: Digest,
    /// Starts a task of so many steps, and gives what to call after each.
    pub progress: fn(&'static str, usize) -> Box<dyn Fn() + Sync>,
}

#[derive(Serialize, Deserialize)]
struct Checkpoint {
    optimizer: Optimizer,
    /// The weights when the held-out pictures were to be judged.
    judged: Option<Floats>,
}
ocellus_artifact::artifact!(Checkpoint, "checkpoint");

struct Trainer<'a> {
    set: &'a TrainingSet<'a>,
    plan: &'a HeadPlan<'a>,
    framing: Framing<'a>,
    head: &'a Head,
    examples: Vec<Example>,
}

/// One head for all labels. `threshold` chooses theirs from the logits of what was found.
pub fn train_head(set: &TrainingSet, plan: &HeadPlan, threshold: &dyn Fn(Found) -> f32) -> Result<Trained> {
    afford(FIXED_BYTES + THREAD_BYTES * rayon::current_num_threads(), plan.memory)
        .map_err(|error| error.remedy("raise --memory, or lower --threads"))?;
    let backbone = Backbone::load(&plan.network)?;
    let head = Head::new(backbone.channels(), set.labels.len());
    let framing = framing(set, plan, &backbone)?;
    let (size, mirror) = (plan.settings.size, framing.mirror);

    let examples = examples(set, &(0..set.photos.len()).collect_vec(), plan, framing)?;
    let trainer = Trainer { set, plan, framing, head: &head, examples };

    let standard = trainer.standard()?;
    let Checkpoint { optimizer, judged } = trainer.learn(&standard)?;

    let weights = judged.unwrap_or_else(|| optimizer.average.clone());
    let fitted = Fitted {
        labels: set.labels.clone(),
        size,
        mirror,
        range: plan.range,
        threshold: 0.0,
        standard,
        weights,
    };
    let mut detector = NetworkDetector { backbone, head, fitted };
    let find =
        |photo: usize| Ok((photo, detector.logits(&(set.decode)(photo)?, size as f32, Some(plan.cache))?));
    let held_out = set.photos.iter().positions(|photo| photo.held_out).collect_vec();
    let mut held_out: Found = each_photo(&held_out, find)?;
    let threshold = |found: Found| {
        let objects =
            found.iter().flat_map(|(at, _)| &set.photos[*at].boxes).filter(|it| !it.ignored).count();
        // A few objects say little, so the choice is drawn towards the usual one.
        let trust = objects as f32 / (objects as f32 + DOUBTED_OBJECTS);
        if objects == 0 {
            USUAL_THRESHOLD
        } else {
            USUAL_THRESHOLD + trust * (threshold(found) - USUAL_THRESHOLD)
        }
    };
    (detector.fitted.weights, detector.fitted.threshold) = (optimizer.average, threshold(held_out.clone()));
    let thresholds = unseen_thresholds(set, &held_out, &threshold);
    for (at, found) in &mut held_out {
        found.iter_mut().for_each(|it| it.score = scaled_score(it.score - thresholds[at]));
    }
    let label =
        |class| LabelTraining { objects: set.objects(ClassId::new(class)).len(), ..LabelTraining::default() };
    Ok(Trained { detector: Detector::new(detector), labels: Vec::from_fn(set.labels.len(), label), held_out })
}

/// A part of the backbone's pass, for another process to find in the cache: the maps of some training `photos`, and
/// of those of the `tested` pictures that `decode` gives.
pub fn cache_maps(
    set: &TrainingSet,
    plan: &HeadPlan,
    photos: &[usize],
    tested: &[usize],
    decode: &(dyn Fn(usize) -> Result<Picture> + Sync),
) -> Result<()> {
    let backbone = Backbone::load(&plan.network)?;
    let framing = framing(set, plan, &backbone)?;
    examples(set, photos, plan, framing)?;
    let as_detected = |picture: Picture| {
        let seen = framing.plain(&picture);
        let patches = [seen.shape.width, seen.shape.height].map(|pixels| pixels / backbone.network.patch());
        let sides = framing.mirror.then(|| mirrored(&seen)).into_iter().chain([seen]).collect_vec();
        itertools::iproduct!(&sides, tiles(patches)).try_for_each(|(side, (tile, _))| {
            backbone.maps(&backbone.network.cut(side, tile), Some(plan.cache)).map(drop)
        })
    };
    let held_out = photos.iter().copied().filter(|&photo| set.photos[photo].held_out).collect_vec();
    each_photo(&held_out, |photo| as_detected((set.decode)(photo)?))?;
    each_photo(tested, |picture| as_detected(decode(picture)?)).map(drop)
}

fn framing<'a>(set: &TrainingSet, plan: &HeadPlan, backbone: &'a Backbone) -> Result<Framing<'a>> {
    let mirror = plan.settings.mirror.map_or_else(|| may_mirror_all(set), Ok)?;
    Ok(Framing { backbone, size: plan.settings.size as f32, mirror, seed: plan.seed })
}

/// Sees to it that the maps of every view of the `photos` are in the cache.
fn examples(set: &TrainingSet, photos: &[usize], plan: &HeadPlan, framing: Framing) -> Result<Vec<Example>> {
    let (advance, cache, views) = ((plan.progress)("network", photos.len()), plan.cache, plan.settings.views);
    let of_photo = |photo: usize| {
        let (picture, mut examples) = ((set.decode)(photo)?, Vec::new());
        for view in 0..views {
            for (tile, (pixels, boxes)) in framing
                .view(&picture, set.photos[photo].digest, &set.photos[photo].boxes, view)
                .into_iter()
                .enumerate()
            {
                framing.backbone.maps(&pixels, Some(cache))?;
                examples.push(Example { photo, view, tile, key: framing.backbone.key(&pixels), boxes });
            }
        }
        advance();
        Ok(examples)
    };
    Ok(each_photo(photos, of_photo)?.into_iter().flatten().collect())
}

/// A thread that waits for another's part of a picture starts on the next. A few at a time bound what it then holds.
fn each_photo<T: Send>(photos: &[usize], work: impl Fn(usize) -> Result<T> + Sync) -> Result<Vec<T>> {
    let batches = photos.chunks(4 * rayon::current_num_threads());
    batches
        .map(|batch| batch.par_iter().with_max_len(1).map(|&photo| work(photo)).collect::<Result<Vec<_>>>())
        .flatten_ok()
        .collect()
}

impl Trainer<'_> {
    fn learn(&self, standard: &Standard) -> Result<Checkpoint> {
        let HeadPlan { settings: &HeadSettings { steps, .. }, seed, cache, key, .. } = *self.plan;
        let fresh = || Checkpoint {
            optimizer: Optimizer::new(self.head.initial(&mut generator(seed, "head", 0))),
            judged: None,
        };
        let (mut state, advance) =
            (cache.get(key).unwrap_or_else(fresh), (self.plan.progress)("head", steps));
        let (judged_at, chances) =
            ((JUDGED_AT * steps as f32) as usize, [self.chances(false), self.chances(true)]);
        let schedule = Schedule { steps, rate: 0.008, decay: 0.1 };
        (0..state.optimizer.steps).for_each(|_| advance());
        for step in state.optimizer.steps..steps {
            if step == judged_at {
                state.judged = Some(state.optimizer.average.clone());
            }
            let gradient = self.gradient(
                &state.optimizer.weights.0,
                standard,
                &chances[usize::from(step >= judged_at)],
                step,
            )?;
            state.optimizer.step(&self.head.parameters, gradient, schedule);
            if (step + 1).is_multiple_of(STEPS_PER_CHECKPOINT) || step + 1 == steps {
                cache.put(key, &state)?;
            }
            advance();
        }
        Ok(state)
    }

    /// An example is drawn more often if it has a rare label (Gupta and others, 2019), and less if it has no object.
    fn chances(&self, with_held_out: bool) -> WeightedIndex<f32> {
        let labels =
            |it: &Example| it.boxes.iter().filter(|it| !it.ignored).map(|it| it.class).unique().collect_vec();
        let counts = self.examples.iter().flat_map(labels).counts();
        let commonest = counts.values().copied().max().unwrap_or(1) as f32;
        let empty = self.examples.iter().filter(|it| labels(it).is_empty()).count();
        let of_empty = (0.3 * (self.examples.len() - empty) as f32 / empty as f32).clamp(1e-3, 1.0);
        let chance = |it: &Example| {
            let rarity = labels(it)
                .iter()
                .map(|label| (commonest / counts[label] as f32).sqrt().min(5.0))
                .reduce(f32::max);
            if with_held_out || !self.set.photos[it.photo].held_out {
                rarity.unwrap_or(of_empty)
            } else {
                0.0
            }
        };
        WeightedIndex::new(self.examples.iter().map(chance)).expect("not every photo is held out")
    }

    /// Of one batch.
    fn gradient(
        &self,
        values: &[f32],
        standard: &Standard,
        chances: &WeightedIndex<f32>,
        step: usize,
    ) -> Result<Vec<f32>> {
        let weights = self.head.parameters.with(values, true);
        let parts = (0..BATCH).into_par_iter().with_max_len(1).map(|index| {
            let mut random = generator(self.plan.seed, "batch", (step * BATCH + index) as u64);
            self.example_gradient(&self.examples[random.sample(chances)], &weights, standard, &mut random)
        });
        let parts = parts.collect::<Result<Vec<_>>>()?;
        let (mut sum, total) = (vec![0.0; values.len()], parts.iter().map(|(weight, _)| weight).sum::<f32>());
        parts
            .iter()
            .for_each(|(_, gradient)| add_scaled(&mut sum, total.max(BATCH as f32).recip(), gradient));
        Ok(sum)
    }

    fn example_gradient(
        &self,
        example: &Example,
        weights: &Weights,
        standard: &Standard,
        random: &mut Generator,
    ) -> Result<(f32, Vec<f32>)> {
        let maps = self.maps(example)?;
        let part = random_part(maps.whole(), &example.boxes, random);
        let mut standard = standard.clone();
        for factor in &mut standard.factors.0 {
            *factor *= if random.random_bool(DROPOUT.into()) { 0.0 } else { 1.0 / (1.0 - DROPOUT) };
        }
        let (Head { layers, parameters }, mut tape) = (self.head, Tape::default());
        let outputs = forward(layers, weights, standard.apply(maps.part(part)), Some(&mut tape));
        let (targets, mut gradient) =
            (Targets::new(&outputs, &within(&example.boxes, part)), vec![0.0; parameters.count()]);
        backward(layers, weights, targets.loss(&outputs).1, &mut tape, &mut gradient, false);
        Ok((targets.weight(), gradient))
    }

    /// They are computed again if the cache has lost them.
    fn maps(&self, example: &Example) -> Result<Maps> {
        self.plan.cache.get(example.key).map_or_else(
            || {
                let (picture, photo) = ((self.set.decode)(example.photo)?, &self.set.photos[example.photo]);
                let (pixels, _) = &self.framing.view(&picture, photo.digest, &[], example.view)[example.tile];
                self.framing.backbone.maps(pixels, Some(self.plan.cache))
            },
            Ok,
        )
    }

    fn standard(&self) -> Result<Standard> {
        let known = self.examples.iter().filter(|it| !self.set.photos[it.photo].held_out).collect_vec();
        let moments = |example: &&Example| {
            let maps = self.maps(example)?;
            let rows = maps.part(maps.whole()).rows;
            Ok([rows.pow2(), rows].map(|rows| rows.mean_axis(Axis(0)).expect("a tile has patches")))
        };
        let some: Vec<_> = known
            .iter()
            .step_by(known.len().div_ceil(STANDARD_EXAMPLES))
            .map(moments)
            .collect::<Result<_>>()?;
        let [squares, means] = [0, 1].map(|power| {
            some.iter()
                .map(|it| &it[power] / some.len() as f32)
                .reduce(|a, b| a + b)
                .expect("there is an example")
        });
        let factors = (squares - means.pow2()).mapv(|variance| (variance.max(0.0) + 1e-3).sqrt().recip());
        Ok(Standard { means: Floats(means.to_vec()), factors: Floats(factors.to_vec()) })
    }
}

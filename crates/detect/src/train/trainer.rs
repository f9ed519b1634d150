//! The training of one label's detector.

use itertools::Itertools;
use ndarray::{Array2, Axis};
use ocellus_core::{Rect, Result};
use ocellus_picture::retaken;

use super::augment::Jitter;
use super::geometry::Geometry;
use super::learner::{BACKGROUND, Examples, FEATURE_SAMPLE, OBJECT};
use super::mine::Miner;
use super::network::fit_network;
use super::plan::afford;
use super::sampling::{ClassPhotos, SampledWindow, inward, placed};
use super::{Plan, StageLearner};
use crate::class_detector::{BATCH, Calibration, ClassDetector, Verification};
use crate::pyramid::Pyramid;
use crate::regress::{Regressor, move_between};
use crate::window_network::WindowNetwork;

/// More poses of one object than this teach little more.
const MOST_POSES: usize = 60;
/// With few objects there are still this many positives, if the learner takes them.
const LEAST_POSITIVES: usize = 2000;
const REGRESSION_ROWS: usize = 5000;
/// The verifier looks through this many negatives for each that it learns from.
const POOL: usize = 4;
/// Of the [`Verification`].
const SOFTNESS: f32 = 0.4;

/// How far the examples stray from their objects, in shift and zoom: the scanner's as far as its nearest
/// window can, the regressor's as far as the scanner's finds do, and the verifier's as far as moved boxes do.
const SCANNER_JITTER: (f32, f32) = (0.07, 0.11);
const REGRESSOR_JITTER: (f32, f32) = (0.14, 0.25);
const VERIFIER_JITTER: (f32, f32) = (0.045, 0.08);
/// The network sees the same boxes as the verifier, and has the capacity to allow for more.
const NETWORK_JITTER: (f32, f32) = (0.07, 0.12);

pub struct Trainer<'a> {
    plan: &'a Plan<'a>,
    mirror: bool,
    /// The bytes that examples and fits may take.
    memory: usize,
    pub detector: ClassDetector,
    /// Random ones, then each round's hard ones.
    pub negatives: Vec<Vec<SampledWindow>>,
    /// What the verifier learns from: the negatives, then the positives.
    verifier_samples: [Vec<SampledWindow>; 2],
}

impl<'a> Trainer<'a> {
    /// Fits the features, and nothing else yet.
    pub fn new(
        plan: &'a Plan,
        pool: &ClassPhotos,
        label: &str,
        geometry: Geometry,
        mirror: bool,
        memory: usize,
    ) -> Result<Self> {
        let Geometry { scanner: frame, min_size, .. } = geometry;
        let random = pool.random_negatives(plan.negatives_per_round(), frame, min_size, mirror);
        let still = Jitter { shift: 0.0, zoom: 0.0, degrees: plan.settings.rotate, mirror };
        let objects = pool.positives(FEATURE_SAMPLE, still, "features").into_iter().map(|(sample, _)| sample);
        let sample = objects.chain(random.iter().copied().take(FEATURE_SAMPLE)).collect_vec();
        let verifier = plan.verifier.as_ref().zip(geometry.verifier);
        let detector = ClassDetector {
            label: label.to_owned(),
            scanner: plan.scanner.stage(label, frame, pool, &sample)?,
            verifier: verifier
                .map(|(learner, frame)| learner.stage(label, frame, pool, &sample))
                .transpose()?,
            network: None,
            regressor: None,
            pyramid: Pyramid { step: plan.scanner.step, scales_per_octave: plan.settings.scales_per_octave },
            min_size,
            verification: Verification { doubts: plan.settings.doubts, softness: SOFTNESS },
            calibration: Calibration { weights: [1.0, 0.0], threshold: 0.0 },
        };
        let (negatives, verifier_samples) = (vec![random], Default::default());
        let trainer = Self { plan, mirror, memory, detector, negatives, verifier_samples };
        for (learner, stage) in
            std::iter::once(&plan.scanner).chain(&plan.verifier).zip(trainer.detector.stages())
        {
            let features = stage.rows(&pool.patches(stage, &sample[..1]))?.ncols();
            afford(learner.memory(features, memory), memory)?;
        }
        Ok(trainer)
    }

    /// Fits the scanner, then adds its false alarms to its examples and fits it again, round after round.
    pub fn bootstrap(&mut self, pool: &ClassPhotos) -> Result<()> {
        let (mut examples, mut miner) = (self.scanner_examples(pool)?, self.miner(pool));
        self.fit_scanner(&examples)?;
        for round in 1..=self.plan.settings.rounds {
            let hard = miner.mine(&self.detector, self.plan.negatives_per_round())?;
            tracing::info!("{}: round {round} mined {} hard negatives", self.detector.label, hard.len());
            if hard.is_empty() {
                break;
            }
            examples.add(pool, &self.detector.scanner, &hard, BACKGROUND)?;
            self.negatives.push(hard);
            self.fit_scanner(&examples)?;
        }
        drop(examples);
        self.detector.regressor = Some(self.fit_regressor(pool)?);
        let Some(learner) = &self.plan.verifier else { return Ok(()) };
        let doubts = miner.mine(&self.detector, POOL * learner.negatives)?;
        self.bootstrap_verifier(pool, learner, doubts)
    }

    /// Fits the verifier to half of its examples, and chooses the other half among those that it gets wrong.
    fn bootstrap_verifier(
        &mut self,
        pool: &ClassPhotos,
        learner: &StageLearner,
        doubts: Vec<SampledWindow>,
    ) -> Result<()> {
        let _span = tracing::debug_span!("verifier").entered();
        let mut positives = self.positives(pool, POOL * learner.positives / 2, VERIFIER_JITTER, "verifier");
        let wanted =
            [learner.positives.min(positives.len()), learner.negatives].map(|count| count.div_ceil(2));
        let more_positives = positives.split_off(wanted[0]);
        let rounds = self.negatives.iter().chain([&doubts]);
        let mut negatives =
            self.moved_negatives(pool, &hardest_of_rounds(rounds, POOL * learner.negatives))?;
        let more_negatives = negatives.split_off(wanted[1].min(negatives.len()));
        self.verifier_samples = [negatives, positives];
        self.fit_verifier(pool)?;
        let verifier = self.detector.last_stage();
        let hardest = [
            pool.hardest(verifier, &more_negatives, -1.0, wanted[1])?,
            pool.hardest(verifier, &more_positives, 1.0, wanted[0])?,
        ];
        self.verifier_samples.iter_mut().zip(hardest).for_each(|(samples, hardest)| samples.extend(hardest));
        self.fit_verifier(pool)?;
        let lists = [&self.verifier_samples[0][..], &more_negatives]
            .into_iter()
            .filter(|list| !list.is_empty())
            .collect_vec();
        let (frame, steps) = (self.detector.last_stage().frame, self.plan.settings.network_steps);
        self.detector.network =
            (steps > 0).then(|| fit_network(pool, frame, self.jitter(NETWORK_JITTER), &lists, steps));
        Ok(())
    }

    /// Learns also from the photos of `pool` from `first` on, which were held out until now.
    pub fn refit(&mut self, pool: &ClassPhotos, first: usize) -> Result<()> {
        let added = ClassPhotos { photos: pool.photos[first..].to_vec(), ..*pool };
        let wanted = self.plan.negatives_per_round() * added.photos.len() / first;
        let hard = self.miner(&added).mine(&self.detector, wanted.max(1))?;
        let shifted = |samples: Vec<SampledWindow>| {
            samples.into_iter().map(|sample| SampledWindow { photo: first + sample.photo, ..sample })
        };
        if let Some(learner) = &self.plan.verifier {
            let share = |samples: &Vec<_>| (samples.len() * added.photos.len()).div_ceil(first);
            let [negatives, positives] = self.verifier_samples.each_ref().map(share);
            let doubts = self.moved_negatives(&added, &hard)?;
            let negatives = added.hardest(self.detector.last_stage(), &doubts, -1.0, negatives)?;
            let positives =
                self.positives(&added, positives.min(learner.positives), VERIFIER_JITTER, "absorbed");
            self.verifier_samples[0].extend(shifted(negatives));
            self.verifier_samples[1].extend(shifted(positives));
            self.fit_verifier(pool)?;
        }
        self.negatives.last_mut().expect("there are random negatives").splice(..0, shifted(hard));
        self.fit_scanner(&self.scanner_examples(pool)?)
    }

    /// Scales each classifier's margins by their spread over the objects of `pool`, which makes them comparable.
    pub fn normalize_scores(&mut self, pool: &ClassPhotos) -> Result<()> {
        let samples = self.positives(pool, BATCH, VERIFIER_JITTER, "spread");
        let share = if self.detector.verifier.is_some() { self.plan.settings.verifier_weight } else { 0.0 };
        let mut weights = [1.0 - share, share];
        for (weight, stage) in weights.iter_mut().zip(self.detector.stages()) {
            *weight /= spread(stage.margins(&pool.augmented_patches(stage, &samples))?);
        }
        self.detector.calibration.weights = weights;
        let frame = self.detector.last_stage().frame;
        if let Some(network) = &mut self.detector.network {
            let patch = |(index, it): (usize, &SampledWindow)| {
                retaken(
                    WindowNetwork::patch(&pool.photos[it.photo].scene, frame, it.pose),
                    &mut pool.random("spread", index),
                )
            };
            network.factor /= spread(network.margins(samples.iter().enumerate().map(patch).collect()));
        }
        Ok(())
    }

    fn miner<'g>(&self, pool: &'g ClassPhotos) -> Miner<'g> {
        let windows = (self.plan.settings.million_windows * 1e6) as usize;
        Miner { pool, mirror: self.mirror, windows, views: 0 }
    }

    fn jitter(&self, (shift, zoom): (f32, f32)) -> Jitter {
        Jitter { shift, zoom, degrees: self.plan.settings.rotate, mirror: self.mirror }
    }

    fn positives(
        &self,
        pool: &ClassPhotos,
        most: usize,
        jitter: (f32, f32),
        purpose: &str,
    ) -> Vec<SampledWindow> {
        let count = most.min((MOST_POSES * pool.objects().len()).max(LEAST_POSITIVES));
        pool.positives(count, self.jitter(jitter), purpose).into_iter().map(|(sample, _)| sample).collect()
    }

    fn scanner_examples(&self, pool: &ClassPhotos) -> Result<Examples> {
        let (learner, scanner, mut examples) =
            (&self.plan.scanner, &self.detector.scanner, Examples::default());
        let positives = self.positives(pool, learner.positives, SCANNER_JITTER, "scanner");
        examples.add(pool, scanner, &positives, OBJECT)?;
        let negatives = hardest_of_rounds(self.negatives.iter(), learner.negatives);
        examples.add(pool, scanner, &negatives, BACKGROUND)?;
        Ok(examples)
    }

    fn fit_scanner(&mut self, examples: &Examples) -> Result<()> {
        let _span = tracing::debug_span!("scanner").entered();
        self.plan.scanner.fit(&mut self.detector.scanner, examples, self.plan.seed, self.memory)
    }

    fn fit_verifier(&mut self, pool: &ClassPhotos) -> Result<()> {
        let Some((learner, verifier)) = self.plan.verifier.as_ref().zip(self.detector.verifier.as_mut())
        else {
            return Ok(());
        };
        let mut examples = Examples::default();
        for (samples, class) in self.verifier_samples.iter().zip([BACKGROUND, OBJECT]) {
            examples.add(pool, verifier, samples, class)?;
        }
        let _span = tracing::debug_span!("fit").entered();
        learner.fit(verifier, &examples, self.plan.seed, self.memory)
    }

    /// The verifier meets false alarms only after the regressor has moved them to where they look best.
    fn moved_negatives(&self, pool: &ClassPhotos, samples: &[SampledWindow]) -> Result<Vec<SampledWindow>> {
        let moved = samples.chunks(BATCH).map(|batch| {
            let rects = batch.iter().map(|sample| sample.pose.rect).collect();
            self.detector.moved(rects, &pool.patches(self.detector.last_stage(), batch))
        });
        let moved: Vec<Rect> = moved.flatten_ok().try_collect()?;
        let follow = |(sample, rect): (&SampledWindow, Rect)| {
            let moved =
                SampledWindow { pose: placed(sample.pose, sample.pose.rect.center(), rect), ..*sample };
            if pool.is_negative(moved, self.detector.scanner.frame) { moved } else { *sample }
        };
        Ok(samples.iter().zip(moved).map(follow).collect())
    }

    fn fit_regressor(&self, pool: &ClassPhotos) -> Result<Regressor> {
        let _span = tracing::debug_span!("regressor").entered();
        let stage = self.detector.last_stage();
        let posed = pool.positives(REGRESSION_ROWS, self.jitter(REGRESSOR_JITTER), "regressor");
        let wanted = |(SampledWindow { pose, .. }, object): &(SampledWindow, Rect)| {
            let (from, to) = (pose.rect.center(), object.center());
            let seen =
                Rect::around(inward(*pose, (to.0 - from.0, to.1 - from.1)), object.width, object.height);
            move_between(stage.frame.usual((0.0, 0.0), pose.rect.size()), seen)
        };
        let mut parts = Vec::<Array2<f32>>::new();
        for batch in posed.chunks(BATCH) {
            let samples = batch.iter().map(|(sample, _)| *sample).collect_vec();
            parts.push(stage.rows(&pool.augmented_patches(stage, &samples))?);
        }
        let rows = ndarray::concatenate(Axis(0), &parts.iter().map(|part| part.view()).collect_vec());
        Ok(Regressor::fit(rows.expect("rows have one length"), &posed.iter().map(wanted).collect_vec()))
    }
}

/// Of the margins of objects. Objects that are all alike would make their deviation vanish.
fn spread(margins: Vec<f32>) -> f32 {
    let margins = ndarray::Array1::from(margins);
    margins.std(0.0).max(0.2 * margins.mean().unwrap_or(0.0).abs()).max(1e-3)
}

/// `count` negatives: the hardest of every round, and the more of them the later the round.
fn hardest_of_rounds<'s>(
    rounds: impl Iterator<Item = &'s Vec<SampledWindow>>,
    count: usize,
) -> Vec<SampledWindow> {
    let ranked = rounds.zip(1_usize..).flat_map(|(samples, round)| {
        samples.iter().enumerate().map(move |(rank, sample)| (rank / round.pow(2), *sample))
    });
    ranked.sorted_by_key(|(rank, _)| *rank).take(count).map(|(_, sample)| sample).collect()
}

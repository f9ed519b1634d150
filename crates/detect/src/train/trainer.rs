//! The training of one label's finder.

use itertools::Itertools;
use ndarray::{Array2, Axis};
use ocellus_core::{Rect, Result};

use super::learner::{BACKGROUND, Examples, FEATURE_SAMPLE, OBJECT};
use super::mine::Miner;
use super::outline::Outline;
use super::spots::{Ground, Spot, inward, placed};
use super::vary::Jitter;
use super::{Learner, Plan};
use crate::finder::{BATCH, Calibration, Finder, Scrutiny};
use crate::pyramid::Pyramid;
use crate::regress::{Regressor, move_between};
use crate::scorer::Scorer;

/// More poses of one object than this teach little more.
const MOST_POSES: usize = 60;
/// With few objects there are still this many positives, if the learner takes them.
const LEAST_POSITIVES: usize = 2000;
const REGRESSION_ROWS: usize = 5000;
/// The verifier looks through this many negatives for each that it learns from.
const POOL: usize = 4;
/// Of the [`Scrutiny`].
const SOFTNESS: f32 = 0.4;

/// How far the examples stray from their objects, in shift and zoom: the scanner's as far as its nearest
/// window can, the regressor's as far as the scanner's finds do, and the verifier's as far as moved boxes do.
const SCANNER_JITTER: (f32, f32) = (0.07, 0.11);
const REGRESSOR_JITTER: (f32, f32) = (0.14, 0.25);
const VERIFIER_JITTER: (f32, f32) = (0.045, 0.08);

pub struct Trainer<'a> {
    plan: &'a Plan<'a>,
    mirror: bool,
    /// The bytes that examples and fits may take.
    memory: usize,
    pub finder: Finder,
    /// Random ones, then each round's hard ones.
    pub negatives: Vec<Vec<Spot>>,
    /// What the verifier learns from: the negatives, then the positives.
    verifier_spots: [Vec<Spot>; 2],
}

impl<'a> Trainer<'a> {
    /// Fits the features, and nothing else yet.
    pub fn new(
        plan: &'a Plan,
        ground: &Ground,
        label: &str,
        outline: Outline,
        mirror: bool,
        memory: usize,
    ) -> Result<Self> {
        let Outline { scanner: frame, min_size, .. } = outline;
        let random = ground.random_negatives(plan.negatives_per_round(), frame, min_size, mirror);
        let still = Jitter { shift: 0.0, zoom: 0.0, degrees: plan.settings.rotate, mirror };
        let objects = ground.positives(FEATURE_SAMPLE, still, "features").into_iter().map(|(spot, _)| spot);
        let sample = objects.chain(random.iter().copied().take(FEATURE_SAMPLE)).collect_vec();
        let verifier = plan.verifier.as_ref().zip(outline.verifier);
        let finder = Finder {
            label: label.to_owned(),
            scanner: plan.scanner.scorer(label, frame, ground, &sample)?,
            verifier: verifier
                .map(|(learner, frame)| learner.scorer(label, frame, ground, &sample))
                .transpose()?,
            regressor: None,
            pyramid: Pyramid { step: plan.scanner.step, scales_per_octave: plan.settings.scales_per_octave },
            min_size,
            scrutiny: Scrutiny { doubts: plan.settings.doubts, softness: SOFTNESS },
            calibration: Calibration { weights: [1.0, 0.0], threshold: 0.0 },
        };
        let trainer = Self {
            plan,
            mirror,
            memory,
            finder,
            negatives: vec![random],
            verifier_spots: Default::default(),
        };
        for (learner, scorer) in std::iter::once(&plan.scanner).chain(&plan.verifier).zip(trainer.scorers()) {
            let features = scorer.rows(&ground.patches(scorer, &sample[..1]))?.ncols();
            super::afford(learner.memory(features, memory), memory)?;
        }
        Ok(trainer)
    }

    /// Fits the scanner, then adds its false alarms to its examples and fits it again, round after round.
    pub fn bootstrap(&mut self, ground: &Ground) -> Result<()> {
        let (mut examples, mut miner) = (self.scanner_examples(ground)?, self.miner(ground));
        self.fit_scanner(&examples)?;
        for round in 1..=self.plan.settings.rounds {
            let hard = miner.mine(&self.finder, self.plan.negatives_per_round())?;
            tracing::info!("{}: round {round} mined {} hard negatives", self.finder.label, hard.len());
            if hard.is_empty() {
                break;
            }
            examples.add(ground, &self.finder.scanner, &hard, BACKGROUND)?;
            self.negatives.push(hard);
            self.fit_scanner(&examples)?;
        }
        drop(examples);
        self.finder.regressor = Some(self.fit_regressor(ground)?);
        let Some(learner) = &self.plan.verifier else { return Ok(()) };
        let doubts = miner.mine(&self.finder, POOL * learner.negatives)?;
        self.bootstrap_verifier(ground, learner, doubts)
    }

    /// Fits the verifier to half of its examples, and chooses the other half among those that it gets wrong.
    fn bootstrap_verifier(&mut self, ground: &Ground, learner: &Learner, doubts: Vec<Spot>) -> Result<()> {
        let _span = tracing::debug_span!("verifier").entered();
        let mut positives = self.positives(ground, POOL * learner.positives / 2, VERIFIER_JITTER, "verifier");
        let wanted =
            [learner.positives.min(positives.len()), learner.negatives].map(|count| count.div_ceil(2));
        let more_positives = positives.split_off(wanted[0]);
        let rounds = self.negatives.iter().chain([&doubts]);
        let mut negatives = self.moved_negatives(ground, &foremost(rounds, POOL * learner.negatives))?;
        let more_negatives = negatives.split_off(wanted[1].min(negatives.len()));
        self.verifier_spots = [negatives, positives];
        self.fit_verifier(ground)?;
        let verifier = self.finder.closest();
        let hardest = [
            ground.hardest(verifier, &more_negatives, -1.0, wanted[1])?,
            ground.hardest(verifier, &more_positives, 1.0, wanted[0])?,
        ];
        self.verifier_spots.iter_mut().zip(hardest).for_each(|(spots, hardest)| spots.extend(hardest));
        self.fit_verifier(ground)
    }

    /// Learns also from the photos of `ground` from `first` on, which were held out until now.
    pub fn absorb(&mut self, ground: &Ground, first: usize) -> Result<()> {
        let added = Ground { photos: ground.photos[first..].to_vec(), ..*ground };
        let wanted = self.plan.negatives_per_round() * added.photos.len() / first;
        let hard = self.miner(&added).mine(&self.finder, wanted.max(1))?;
        let in_ground =
            |spots: Vec<Spot>| spots.into_iter().map(|spot| Spot { photo: first + spot.photo, ..spot });
        if let Some(learner) = &self.plan.verifier {
            let [negatives, positives] = self
                .verifier_spots
                .each_ref()
                .map(|spots| (spots.len() * added.photos.len()).div_ceil(first));
            let doubts = self.moved_negatives(&added, &hard)?;
            let negatives = added.hardest(self.finder.closest(), &doubts, -1.0, negatives)?;
            let positives =
                self.positives(&added, positives.min(learner.positives), VERIFIER_JITTER, "absorbed");
            self.verifier_spots
                .iter_mut()
                .zip([negatives, positives])
                .for_each(|(spots, more)| spots.extend(in_ground(more)));
            self.fit_verifier(ground)?;
        }
        self.negatives.last_mut().expect("there are random negatives").splice(..0, in_ground(hard));
        self.fit_scanner(&self.scanner_examples(ground)?)
    }

    /// Scales each scorer's margins by their spread over the objects of `ground`, which makes them comparable.
    pub fn weigh(&mut self, ground: &Ground) -> Result<()> {
        let spots = self.positives(ground, BATCH, VERIFIER_JITTER, "spread");
        let share = if self.finder.verifier.is_some() { self.plan.settings.verifier_weight } else { 0.0 };
        let mut weights = [1.0 - share, share];
        for (weight, scorer) in weights.iter_mut().zip(self.scorers()) {
            let margins = ndarray::Array1::from(scorer.margins(&ground.varied_patches(scorer, &spots))?);
            // Objects that are all alike would otherwise make the unit vanish.
            *weight /= margins.std(0.0).max(0.2 * margins.mean().unwrap_or(0.0).abs()).max(1e-3);
        }
        self.finder.calibration.weights = weights;
        Ok(())
    }

    fn scorers(&self) -> impl Iterator<Item = &Scorer> {
        std::iter::once(&self.finder.scanner).chain(&self.finder.verifier)
    }

    fn miner<'g>(&self, ground: &'g Ground) -> Miner<'g> {
        Miner {
            ground,
            mirror: self.mirror,
            windows: (self.plan.settings.million_windows * 1e6) as usize,
            views: 0,
        }
    }

    fn jitter(&self, (shift, zoom): (f32, f32)) -> Jitter {
        Jitter { shift, zoom, degrees: self.plan.settings.rotate, mirror: self.mirror }
    }

    fn positives(&self, ground: &Ground, most: usize, jitter: (f32, f32), purpose: &str) -> Vec<Spot> {
        let count = most.min((MOST_POSES * ground.objects().len()).max(LEAST_POSITIVES));
        ground.positives(count, self.jitter(jitter), purpose).into_iter().map(|(spot, _)| spot).collect()
    }

    fn scanner_examples(&self, ground: &Ground) -> Result<Examples> {
        let (learner, scanner, mut examples) =
            (&self.plan.scanner, &self.finder.scanner, Examples::default());
        examples.add(
            ground,
            scanner,
            &self.positives(ground, learner.positives, SCANNER_JITTER, "scanner"),
            OBJECT,
        )?;
        examples.add(ground, scanner, &foremost(self.negatives.iter(), learner.negatives), BACKGROUND)?;
        Ok(examples)
    }

    fn fit_scanner(&mut self, examples: &Examples) -> Result<()> {
        let _span = tracing::debug_span!("scanner").entered();
        self.plan.scanner.fit(&mut self.finder.scanner, examples, self.plan.seed, self.memory)
    }

    fn fit_verifier(&mut self, ground: &Ground) -> Result<()> {
        let Some((learner, verifier)) = self.plan.verifier.as_ref().zip(self.finder.verifier.as_mut()) else {
            return Ok(());
        };
        let mut examples = Examples::default();
        for (spots, class) in self.verifier_spots.iter().zip([BACKGROUND, OBJECT]) {
            examples.add(ground, verifier, spots, class)?;
        }
        let _span = tracing::debug_span!("fit").entered();
        learner.fit(verifier, &examples, self.plan.seed, self.memory)
    }

    /// The verifier meets false alarms only after the regressor has moved them to where they look best.
    fn moved_negatives(&self, ground: &Ground, spots: &[Spot]) -> Result<Vec<Spot>> {
        let moved = spots.chunks(BATCH).map(|batch| {
            let rects = batch.iter().map(|spot| spot.pose.rect).collect();
            self.finder.moved(rects, &ground.patches(self.finder.closest(), batch))
        });
        let moved: Vec<Rect> = moved.flatten_ok().try_collect()?;
        let follow = |(spot, rect): (&Spot, Rect)| {
            let moved = Spot { pose: placed(spot.pose, spot.pose.rect.center(), rect), ..*spot };
            if ground.is_negative(moved, self.finder.scanner.frame) { moved } else { *spot }
        };
        Ok(spots.iter().zip(moved).map(follow).collect())
    }

    fn fit_regressor(&self, ground: &Ground) -> Result<Regressor> {
        let _span = tracing::debug_span!("regressor").entered();
        let scorer = self.finder.closest();
        let posed = ground.positives(REGRESSION_ROWS, self.jitter(REGRESSOR_JITTER), "regressor");
        let wanted = |(Spot { pose, .. }, object): &(Spot, Rect)| {
            let (from, to) = (pose.rect.center(), object.center());
            let seen =
                Rect::around(inward(*pose, (to.0 - from.0, to.1 - from.1)), object.width, object.height);
            move_between(scorer.frame.usual((0.0, 0.0), pose.rect.size()), seen)
        };
        let mut parts = Vec::<Array2<f32>>::new();
        for batch in posed.chunks(BATCH) {
            let spots = batch.iter().map(|(spot, _)| *spot).collect_vec();
            parts.push(scorer.rows(&ground.varied_patches(scorer, &spots))?);
        }
        let rows = ndarray::concatenate(Axis(0), &parts.iter().map(|part| part.view()).collect_vec());
        Ok(Regressor::fit(rows.expect("rows have one length"), &posed.iter().map(wanted).collect_vec()))
    }
}

/// `count` negatives: the hardest of every round, and the more of them the later the round.
fn foremost<'s>(rounds: impl Iterator<Item = &'s Vec<Spot>>, count: usize) -> Vec<Spot> {
    let ranked = rounds.zip(1_usize..).flat_map(|(spots, round)| {
        spots.iter().enumerate().map(move |(rank, spot)| (rank / round.pow(2), *spot))
    });
    ranked.sorted_by_key(|(rank, _)| *rank).take(count).map(|(_, spot)| spot).collect()
}

//! The one evaluator of candidates. Its unit is a (fold, group), and each unit is stored as it finishes.

use std::collections::HashMap;

use itertools::Itertools;
use ndarray::{Array2, Axis};
use ocellus_artifact::Floats;
use ocellus_classifier::{Leaf, View, mean_over_views};
use ocellus_core::{Digest, Fold, LearningError, Params, RELEASE, Result, Sample, Scores};
use ocellus_search::{Split, stratified_share, stratified_splits};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::Learner;
use super::plan::Design;
use crate::progress;
use crate::samples::{digest_of, pick};
use crate::sweep::sweep_groups;

pub struct CrossValidation<'a> {
    pub learner: Learner<'a>,
    /// The folds of the first repeat, then those of the second, and so on.
    pub splits: Vec<Split>,
    /// How many the first repeat has.
    pub first_repeat: usize,
}

/// Groups of candidates of one design, to be tried on a share of each fold's training samples.
#[derive(Clone)]
pub struct Trial {
    pub design: usize,
    pub groups: Vec<Vec<usize>>,
    pub share: f64,
    pub folds: Vec<usize>,
}

/// The held-out scores of each candidate of one group on one fold.
#[derive(Serialize, Deserialize)]
struct Unit(Vec<Floats>);
ocellus_artifact::artifact!(Unit, "scores");

/// A fold with the groups that the store lacks for it, each under its key.
struct Pending<'t> {
    fold: usize,
    train: Vec<usize>,
    groups: Vec<(&'t [usize], Digest)>,
}

impl<'a> CrossValidation<'a> {
    /// `None` if the samples have too few groups for any fold.
    pub fn new(learner: Learner<'a>, folds: usize) -> Option<Self> {
        let settings = &learner.plan.settings;
        let shuffled = settings.shuffle || settings.repeats > 1;
        let repeats = (0..settings.repeats as u64).map(|repeat| {
            let seed = learner.experiment.context.seed ^ (repeat << 32);
            stratified_splits(&learner.samples, folds, shuffled.then_some(seed))
        });
        let repeats = repeats.collect_vec();
        let (first_repeat, splits) = (repeats[0].len(), repeats.concat());
        (first_repeat > 0).then_some(Self { learner, splits, first_repeat })
    }

    /// The trials that cover these candidates on every fold.
    pub fn trials(&self, candidates: &[usize], share: f64) -> Vec<Trial> {
        let Learner { plan, family, .. } = self.learner;
        let trial = |(design, members): (usize, Vec<usize>)| {
            let groups =
                family.groups(&plan.params_of(&members)).iter().map(|group| pick(&members, group)).collect();
            Trial { design, groups, share, folds: (0..self.splits.len()).collect() }
        };
        plan.by_design(candidates.iter().copied()).into_iter().map(trial).collect()
    }

    /// What `judge` makes of each (candidate, fold)'s held-out scores.
    pub fn run<T: Send>(
        &self,
        trials: &[Trial],
        judge: impl Fn(usize, usize, Scores) -> T + Sync,
    ) -> Result<HashMap<(usize, usize), T>> {
        let bar =
            progress::bar("search", trials.iter().map(|trial| trial.groups.len() * trial.folds.len()).sum());
        let verdicts = std::sync::Mutex::new(HashMap::new());
        let deliver = |group: &[usize], fold: usize, unit: Unit| {
            let shape = (self.splits[fold].held_out.len(), self.learner.experiment.dataset.classes.len());
            for (&candidate, Floats(values)) in group.iter().zip(unit.0) {
                let verdict =
                    judge(candidate, fold, Scores::from_shape_vec(shape, values).expect("stored whole"));
                verdicts.lock().expect("inserting does not panic").insert((candidate, fold), verdict);
            }
            bar.inc(1);
        };
        for trial in trials {
            let pending = trial.folds.par_iter().map(|&fold| self.take_stored(trial, fold, &deliver));
            let pending: Vec<_> = pending.filter(|pending| !pending.groups.is_empty()).collect();
            self.compute(trial, &pending, &deliver)?;
        }
        Ok(verdicts.into_inner().expect("inserting does not panic"))
    }

    pub fn training_part(&self, fold: usize, share: f64) -> Vec<usize> {
        let Learner { samples, experiment, .. } = &self.learner;
        stratified_share(samples, &self.splits[fold].train, share, 2, experiment.context.seed)
    }

    fn take_stored<'t>(&self, trial: &'t Trial, fold: usize, deliver: &Deliver) -> Pending<'t> {
        let Learner { plan, experiment, samples, .. } = &self.learner;
        let train = self.training_part(fold, trial.share);
        let sides = [&train, &self.splits[fold].held_out].map(|side| digest_of(pick(samples, side)));
        let setting = (
            RELEASE,
            plan.learner,
            &plan.designs[trial.design],
            sides,
            &experiment.dataset.classes,
            experiment.dataset.range,
            plan.settings.feature_samples,
        );
        let setting = Digest::of_value(&setting);
        let key = |group: &[usize]| Digest::of_value(&(setting, plan.params_of(group)));
        let keyed = trial.groups.iter().map(|group| (&group[..], key(group)));
        let missing = keyed.filter(|(group, key)| {
            experiment.loader.cache.get(*key).map(|unit| deliver(group, fold, unit)).is_none()
        });
        Pending { fold, groups: missing.collect(), train }
    }

    fn compute(&self, trial: &Trial, pending: &[Pending], deliver: &Deliver) -> Result<()> {
        let Some(first) = pending.first() else { return Ok(()) };
        let design = &self.learner.plan.designs[trial.design];
        let candidates = self.learner.plan.params_of(&trial.groups.concat());
        let held_out = self.splits[first.fold].held_out.len();
        let pace = self.learner.pace(design, first.train.len(), held_out, &candidates)?;
        let tables = Tables::new(&self.learner, design, pace.preload && pending.len() > 1)?;
        pending.chunks(pace.folds_at_once).try_for_each(|wave| {
            wave.par_iter()
                .with_max_len(1)
                .try_for_each(|fold| self.compute_fold(design, &tables, fold, deliver))
        })
    }

    fn compute_fold(
        &self,
        design: &Design,
        tables: &Tables,
        pending: &Pending,
        deliver: &Deliver,
    ) -> Result<()> {
        let _span = tracing::debug_span!("fold", pending.fold).entered();
        let Learner { plan, experiment, family, samples } = &self.learner;
        let training_samples = pick(samples, &pending.train);
        let rows_of = |leaf: &_, positions: &_, views: &_| tables.rows(leaf, positions, views);
        let (chain, rows) = self.learner.fit_features(design, &pending.train, &rows_of)?;
        let held_out = &self.splits[pending.fold].held_out;
        let held_out = self.learner.rows_in_batches(&chain, held_out, &design.prediction_views, &rows_of)?;

        let groups = pending.groups.iter().map(|(group, _)| plan.params_of(group)).collect_vec();
        let examples = self.learner.examples(rows, &training_samples);
        let train = self.learner.training(&examples, held_out.nrows(), &groups.concat())?;
        let fold = Fold { train, held_out: held_out.view() };
        sweep_groups(*family, &groups, &fold, |position, scores| {
            let (group, key) = pending.groups[position];
            let unit = Unit::new(scores, &groups[position], &fold, design.prediction_views.len())?;
            experiment.loader.cache.put(key, &unit)?;
            deliver(group, pending.fold, unit);
            Ok(())
        })
    }
}

type Deliver<'a> = dyn Fn(&[usize], usize, Unit) + Sync + 'a;

impl Unit {
    fn new(scores: Vec<Scores>, group: &[Params], fold: &Fold, views: usize) -> Result<Self> {
        let shape = (fold.held_out.nrows(), fold.train.classes);
        let floats = |(scores, params): (Scores, &Params)| {
            (scores.dim() == shape)
                .ok_or_else(|| LearningError::BadScores { candidate: params.to_string() })?;
            Ok(Floats(mean_over_views(scores, views).iter().copied().collect()))
        };
        scores.into_iter().zip(group).map(floats).collect::<Result<_>>().map(Self)
    }
}

/// The stateless rows of every sample and view, where they are held for all folds to draw on.
struct Tables<'a> {
    learner: &'a Learner<'a>,
    views: Vec<View>,
    by_leaf: HashMap<Option<Digest>, Array2<f32>>,
}

impl<'a> Tables<'a> {
    fn new(learner: &'a Learner<'a>, design: &Design, preload: bool) -> Result<Self> {
        let mut views = design.training_views.clone();
        views.extend(
            design.prediction_views.iter().filter(|view| !design.training_views.contains(view)).cloned(),
        );
        let leaves = learner.experiment.stateless_leaves(&design.set)?.into_iter().filter(|_| preload);
        let table = |leaf: Leaf| {
            Ok((leaf.identity, learner.experiment.loader.rows(&leaf, &learner.samples, &views)?))
        };
        let by_leaf = leaves.map(table).collect::<Result<_>>()?;
        Ok(Self { learner, views, by_leaf })
    }

    fn rows(&self, leaf: &Leaf, positions: &[usize], views: &[View]) -> Result<Array2<f32>> {
        let Some(table) = self.by_leaf.get(&leaf.identity) else {
            let samples: Vec<&Sample> = pick(&self.learner.samples, positions);
            return self.learner.experiment.loader.rows(leaf, &samples, views);
        };
        let offsets =
            views.iter().filter_map(|view| self.views.iter().position(|held| held == view)).collect_vec();
        let pairs = positions.iter().cartesian_product(offsets);
        let rows = pairs.map(|(sample, view)| sample * self.views.len() + view);
        Ok(table.select(Axis(0), &rows.collect_vec()))
    }
}

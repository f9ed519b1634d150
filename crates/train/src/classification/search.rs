//! A search from its candidates to its winners, their calibration and their threshold.

use indexmap::IndexMap;
use itertools::Itertools;
use ndarray::Array2;
use ocellus_core::{CandidateScore, Error, Result, Sample, Scores, probabilities};
use ocellus_search::{fit_sharpness, halving_rungs, ranked_within, stratified_share};
use serde::{Deserialize, Serialize};

use super::Learner;
use super::cross_validation::{CrossValidation, Trial};
use crate::samples::{classes_of, pick};

/// The first rung of halving trains on at least this many samples per class.
const LEAST_PER_CLASS: usize = 40;
const LEARNING_CURVE_SHARES: [f64; 4] = [0.125, 0.25, 0.5, 1.0];
/// A learning curve on a large set takes only as many folds as hold out so many samples.
const CURVE_SAMPLES: usize = 2000;
/// With so many folds, their models score nearly as the final one will. A threshold needs that, and few rows can afford it.
const CLOSE_FOLDS: usize = 5;
const FEW_ROWS: usize = 4000;
/// With more, a model of half of them scores much as the final one will, and more folds would take longer than its fit.
const MANY_ROWS: usize = 20_000;
/// For other processes to share, each fold of a search is cut into at most this many parts.
const PARTS_PER_FOLD: usize = 4;

/// What a search found.
#[derive(Default, Serialize, Deserialize)]
pub struct Search {
    pub candidates: Vec<CandidateScore>,
    /// The candidates that the model averages, the winner first, each with its sharpness.
    pub kept: IndexMap<usize, f64>,
    pub threshold: Option<f64>,
    pub learning_curve: Vec<(usize, f64)>,
    /// The positions of the samples that some fold held out.
    pub held_out: Vec<usize>,
    /// For each of those, what the kept candidates said when they had not seen it.
    pub out_of_fold: Array2<f64>,
}
ocellus_artifact::artifact!(Search, "search");

impl Search {
    pub fn best(&self) -> &CandidateScore {
        &self.candidates[self.winner()]
    }

    pub(crate) fn winner(&self) -> usize {
        self.kept.first().map_or(0, |(&winner, _)| winner)
    }
}

impl<'a> Learner<'a> {
    pub fn search(&self) -> Result<Search> {
        let Some(validation) = self.validation() else { return Ok(self.unsearched()) };
        let (mut search, trials) = self.rank(&validation)?;
        if validation.learner.samples.len() < self.samples.len() {
            return self.recalibrated(search, self.plan.settings.learning_curve);
        }
        validation.calibrate(trials, &mut search)?;
        if self.plan.settings.learning_curve {
            search.learning_curve = validation.learning_curve(
                search.winner(),
                validation.splits.len(),
                search.best().cv_score,
            )?;
        }
        Ok(search)
    }

    /// The candidates as the search scores them, without the work that follows for its winner.
    pub fn candidate_scores(&self) -> Result<Vec<CandidateScore>> {
        let search = self.validation().map(|validation| self.rank(&validation)).transpose()?;
        Ok(search.map_or_else(|| self.unsearched(), |(search, _)| search).candidates)
    }

    fn unsearched(&self) -> Search {
        let candidates = self.plan.candidates.iter().map(|candidate| CandidateScore {
            features: self.plan.designs[candidate.design].label.clone(),
            params: candidate.params.clone(),
            cv_score: None,
            share: 1.0,
        });
        Search { candidates: candidates.collect(), kept: [(0, 1.0)].into(), ..Search::default() }
    }

    /// The scores and the winners, with the trials of the last rung.
    fn rank(&self, validation: &CrossValidation) -> Result<(Search, Vec<Trial>)> {
        let mut search = self.unsearched();
        let mut order = (0..search.candidates.len()).collect_vec();
        let mut trials = Vec::new();
        for (count, share) in validation.rungs() {
            let entrants = order.iter().copied().take(count).sorted().collect_vec();
            trials = validation.trials(&entrants, share);
            let scores = validation.mean_scores(&trials, &entrants)?;
            for (&candidate, &score) in entrants.iter().zip(&scores) {
                (search.candidates[candidate].cv_score, search.candidates[candidate].share) =
                    (Some(score), share);
            }
            order = pick(&entrants, &ranked_within(&scores, self.plan.settings.tolerance));
        }
        order.truncate(self.plan.settings.average);
        search.kept = order.iter().map(|&winner| (winner, 1.0)).collect();
        Ok((search, trials))
    }

    /// The same winners, calibrated on these samples. Scores shift as a model learns from more, so what was found on
    /// a part of the samples does not hold for a model of all.
    pub fn recalibrated(&self, mut search: Search, with_curve: bool) -> Result<Search> {
        let views = self.plan.designs[self.plan.candidates[search.winner()].design].training_views.len();
        let folds = |planned: usize| match self.samples.len() * views {
            rows if rows <= FEW_ROWS || self.plan.settings.threshold.is_some() => planned.max(CLOSE_FOLDS),
            ..=MANY_ROWS => planned,
            _ => 2,
        };
        let validation = self
            .plan
            .folds
            .and_then(|planned| CrossValidation::new(self.on(self.samples.clone()), folds(planned)));
        let Some(validation) = validation else { return Ok(search) };
        let winners = search.kept.keys().copied().collect_vec();
        validation.calibrate(validation.trials(&winners, 1.0), &mut search)?;
        if with_curve {
            let folds =
                CURVE_SAMPLES.div_ceil(validation.splits[0].held_out.len()).min(validation.first_repeat);
            search.learning_curve = validation.learning_curve(winners[0], folds, None)?;
        }
        Ok(search)
    }

    /// How many parts [`search_part`](Self::search_part) takes.
    pub fn search_parts(&self) -> Result<usize> {
        Ok(self.validation().map_or(0, |validation| validation.parts().len()))
    }

    /// Puts one part of the first rung into the store, where the search will find it.
    pub fn search_part(&self, part: usize) -> Result<()> {
        let Some(validation) = self.validation() else { return Ok(()) };
        let parts = validation.parts();
        Error::require(part < parts.len(), "--part", &format!("below {}", parts.len()))?;
        validation.run(&parts[part], |_, _, _| ()).map(drop)
    }

    fn validation(&self) -> Option<CrossValidation<'a>> {
        CrossValidation::new(self.on(pick(&self.samples, &self.searched())), self.plan.folds?)
    }

    /// They are drawn from as many groups as possible.
    fn searched(&self) -> Vec<usize> {
        let count = self.samples.len();
        let share = self.plan.settings.search_samples.map_or(1.0, |wanted| wanted as f64 / count as f64);
        let least = LEAST_PER_CLASS.max(self.plan.folds.unwrap_or(0));
        if share >= 1.0 {
            return (0..count).collect();
        }
        let alone = self
            .samples
            .iter()
            .zip(0..)
            .map(|(&sample, group)| Sample { group, ..sample.clone() })
            .collect_vec();
        stratified_share(
            &alone.iter().collect_vec(),
            &(0..count).collect_vec(),
            share,
            least,
            self.experiment.context.seed,
        )
    }
}

impl CrossValidation<'_> {
    fn rungs(&self) -> Vec<(usize, f64)> {
        let Learner { plan, experiment, .. } = self.learner;
        let least =
            (LEAST_PER_CLASS * experiment.dataset.classes.len()) as f64 / self.splits[0].train.len() as f64;
        let least = if plan.settings.halving { least } else { 1.0 };
        halving_rungs(plan.candidates.len(), plan.settings.average, least)
    }

    fn parts(&self) -> Vec<Vec<Trial>> {
        let (count, share) = self.rungs()[0];
        let trials = self.trials(&(0..count).collect_vec(), share);
        let cuts = trials.iter().map(|trial| trial.groups.len()).max().unwrap_or(1).min(PARTS_PER_FOLD);
        let part = |(fold, cut): (usize, usize)| {
            let groups = |trial: &Trial| trial.groups.iter().skip(cut).step_by(cuts).cloned().collect();
            trials.iter().map(|trial| Trial { groups: groups(trial), folds: vec![fold], ..*trial }).collect()
        };
        (0..self.splits.len()).cartesian_product(0..cuts).map(part).collect()
    }

    fn mean_scores(&self, trials: &[Trial], candidates: &[usize]) -> Result<Vec<f64>> {
        let Learner { plan, experiment, samples, .. } = &self.learner;
        let truths =
            self.splits.iter().map(|split| classes_of(&pick(samples, &split.held_out))).collect_vec();
        let table = self.run(trials, |_, fold, scores| {
            plan.settings.scoring.score(&scores, &truths[fold], experiment.dataset.positive, plan.calibrate)
        })?;
        let folds = &trials[0].folds;
        let mean = |&candidate: &usize| {
            folds.iter().map(|&fold| table[&(candidate, fold)]).sum::<f64>() / folds.len() as f64
        };
        Ok(candidates.iter().map(mean).collect())
    }

    /// Reads the winners' scores on the first repeat back from the store, and fits what depends on them.
    fn calibrate(&self, mut trials: Vec<Trial>, search: &mut Search) -> Result<()> {
        let Learner { plan, experiment, samples, .. } = &self.learner;
        let (first_repeat, winners) = (self.first_repeat, &search.kept.keys().copied().collect_vec());
        for trial in &mut trials {
            trial.groups.retain(|group| group.iter().any(|candidate| winners.contains(candidate)));
            trial.folds.truncate(first_repeat);
        }
        let table =
            self.run(&trials, |candidate, _, scores| winners.contains(&candidate).then_some(scores))?;

        search.held_out =
            self.splits[..first_repeat].iter().flat_map(|split| split.held_out.clone()).sorted().collect();
        let truth = classes_of(&pick(samples, &search.held_out));
        let shape = (truth.len(), experiment.dataset.classes.len());
        (search.kept, search.out_of_fold) = (IndexMap::new(), Array2::zeros(shape));
        for &winner in winners {
            let mut scores = Scores::zeros(shape);
            for (fold, split) in self.splits[..first_repeat].iter().enumerate() {
                let rows = table[&(winner, fold)].iter().flat_map(|scores| scores.rows());
                for (&sample, row) in split.held_out.iter().zip(rows) {
                    scores.row_mut(search.held_out.partition_point(|&at| at < sample)).assign(&row);
                }
            }
            let sharpness = if plan.calibrate { fit_sharpness(&scores, &truth) } else { 1.0 };
            search.kept.insert(winner, sharpness);
            search.out_of_fold.scaled_add(1.0 / winners.len() as f64, &probabilities(&scores, sharpness));
        }
        let goal = plan.settings.threshold.zip(experiment.dataset.positive);
        search.threshold =
            goal.and_then(|(goal, positive)| goal.threshold(search.out_of_fold.view(), &truth, positive));
        Ok(())
    }

    /// On the first so many `folds`. The score with all of their training samples may be known.
    fn learning_curve(
        &self,
        winner: usize,
        folds: usize,
        full_score: Option<f64>,
    ) -> Result<Vec<(usize, f64)>> {
        let point = |share: f64| {
            let mut trials = self.trials(&[winner], share);
            trials[0].folds.truncate(folds);
            let known = full_score.filter(|_| share == 1.0);
            let score =
                known.map_or_else(|| self.mean_scores(&trials, &[winner]).map(|scores| scores[0]), Ok)?;
            Ok((self.training_part(0, share).len(), score))
        };
        let mut curve = LEARNING_CURVE_SHARES.into_iter().map(point).collect::<Result<Vec<_>>>()?;
        curve.dedup_by_key(|(samples, _)| *samples);
        Ok(curve)
    }
}

//! A search from its candidates to its winners, their calibration and their threshold.

use indexmap::IndexMap;
use itertools::Itertools;
use ndarray::Array2;
use ocellus_core::{CandidateScore, Error, Result, Scores, probabilities};
use ocellus_search::{fit_sharpness, halving_rungs, ranked_within, stratified_share};
use serde::{Deserialize, Serialize};

use super::Learner;
use super::cross_validation::{CrossValidation, Trial};
use crate::samples::{classes_of, pick};

/// The first rung of halving trains on at least this many samples per class.
const LEAST_PER_CLASS: usize = 40;
const LEARNING_CURVE_SHARES: [f64; 3] = [0.125, 0.25, 0.5];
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
    /// The positions of the samples that were searched on.
    pub searched: Vec<usize>,
    /// For each of those, what the kept candidates said when they had not seen it.
    pub out_of_fold: Array2<f64>,
}
ocellus_artifact::artifact!(Search, "search");

impl Search {
    pub fn best(&self) -> &CandidateScore {
        &self.candidates[self.kept.first().map_or(0, |(&winner, _)| winner)]
    }
}

impl<'a> Learner<'a> {
    pub fn search(&self) -> Result<Search> {
        let candidates = self.plan.candidates.iter().map(|candidate| CandidateScore {
            features: self.plan.designs[candidate.design].label.clone(),
            params: candidate.params.clone(),
            cv_score: None,
            share: 1.0,
        });
        let mut search =
            Search { candidates: candidates.collect(), kept: [(0, 1.0)].into(), ..Search::default() };
        let Some(validation) = self.validation()? else { return Ok(search) };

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
        validation.calibrate(trials, &order, &mut search)?;
        if self.plan.settings.learning_curve {
            search.learning_curve = validation.learning_curve(order[0], search.best().cv_score)?;
        }
        Ok(Search { searched: self.searched(), ..search })
    }

    /// How many parts [`search_part`](Self::search_part) takes.
    pub fn search_parts(&self) -> Result<usize> {
        Ok(self.validation()?.map_or(0, |validation| validation.parts().len()))
    }

    /// Puts one part of the first rung into the store, where the search will find it.
    pub fn search_part(&self, part: usize) -> Result<()> {
        let Some(validation) = self.validation()? else { return Ok(()) };
        let parts = validation.parts();
        Error::require(part < parts.len(), "--part", &format!("below {}", parts.len()))?;
        validation.run(&parts[part], |_, _, _| ()).map(drop)
    }

    fn validation(&self) -> Result<Option<CrossValidation<'a>>> {
        let on_searched = |folds| CrossValidation::new(self.on(pick(&self.samples, &self.searched())), folds);
        self.plan.folds.map(on_searched).transpose()
    }

    fn searched(&self) -> Vec<usize> {
        let count = self.samples.len();
        let share = self.plan.settings.search_samples.map_or(1.0, |wanted| wanted as f64 / count as f64);
        let least = LEAST_PER_CLASS.max(self.plan.folds.unwrap_or(0));
        stratified_share(&self.samples, &(0..count).collect_vec(), share, least, self.experiment.context.seed)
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
        let mean = |&candidate: &usize| {
            (0..truths.len()).map(|fold| table[&(candidate, fold)]).sum::<f64>() / truths.len() as f64
        };
        Ok(candidates.iter().map(mean).collect())
    }

    /// Reads the winners' scores on the first repeat back from the store, and fits what depends on them.
    fn calibrate(&self, mut trials: Vec<Trial>, winners: &[usize], search: &mut Search) -> Result<()> {
        let Learner { plan, experiment, samples, .. } = &self.learner;
        let first_repeat = self.splits.len() / plan.settings.repeats;
        for trial in &mut trials {
            trial.groups.retain(|group| group.iter().any(|candidate| winners.contains(candidate)));
            trial.folds.truncate(first_repeat);
        }
        let table =
            self.run(&trials, |candidate, _, scores| winners.contains(&candidate).then_some(scores))?;

        let truth = classes_of(samples);
        let shape = (samples.len(), experiment.dataset.classes.len());
        (search.kept, search.out_of_fold) = (IndexMap::new(), Array2::zeros(shape));
        for &winner in winners {
            let mut scores = Scores::zeros(shape);
            for (fold, split) in self.splits[..first_repeat].iter().enumerate() {
                let rows = table[&(winner, fold)].iter().flat_map(|scores| scores.rows());
                for (&sample, row) in split.held_out.iter().zip(rows) {
                    scores.row_mut(sample).assign(&row);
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

    fn learning_curve(&self, winner: usize, full_score: Option<f64>) -> Result<Vec<(usize, f64)>> {
        let point = |share: f64| {
            let score = self.mean_scores(&self.trials(&[winner], share), &[winner])?[0];
            Ok((self.training_part(0, share).len(), score))
        };
        let mut curve = LEARNING_CURVE_SHARES.into_iter().map(point).collect::<Result<Vec<_>>>()?;
        curve.extend(full_score.map(|score| (self.splits[0].train.len(), score)));
        curve.dedup_by_key(|(samples, _)| *samples);
        Ok(curve)
    }
}

//! Thresholds, chosen on held-out scores.

use itertools::Itertools;
use ndarray::ArrayView2;
use ocellus_core::{ClassId, Error, Result, SettingError};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::ranking::{Cut, Ranking};

/// What a threshold should achieve on out-of-fold probabilities.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Goal {
    /// The best F1 of the positive class.
    F1,
    /// The most recall with at most this false positive rate.
    Fpr(f64),
    /// The fewest false positives with at least this recall.
    Recall(f64),
}

impl Goal {
    pub fn check(self) -> Result<()> {
        let (Self::Fpr(rate) | Self::Recall(rate)) = self else { return Ok(()) };
        Error::require((0.0..=1.0).contains(&rate), "threshold", "a rate from 0 to 1")
    }

    /// A probability halfway, in log-odds, between the last sample to accept and the first to reject.
    pub fn threshold(
        self,
        probabilities: ArrayView2<f64>,
        truth: &[ClassId],
        positive: ClassId,
    ) -> Option<f64> {
        let ranking = Ranking::new(probabilities, truth, positive)?;
        let cuts = &ranking.cuts;
        let f1 = |cut: &Cut| {
            cut.true_positives as f64 / (cut.true_positives + cut.false_positives + ranking.positives) as f64
        };
        let chosen = match self {
            Self::F1 => (0..cuts.len()).min_by(|&a, &b| f1(&cuts[b]).total_cmp(&f1(&cuts[a])))?,
            Self::Fpr(rate) => ranking.last_within(rate),
            Self::Recall(rate) => cuts.partition_point(|cut| ranking.rates(cut).1 < rate),
        };
        let rejected = cuts.get(chosen + 1).map_or(f64::NEG_INFINITY, |cut| cut.score);
        Some(1.0 / (1.0 + (-cuts[chosen].score.midpoint(rejected)).exp()))
    }
}

/// Scores are blurred by about this much, so that a few positives give a steady choice.
const BLUR: f32 = 0.3;
/// With no negative to keep out, the threshold lies this far below the positives' scores.
const ROOM: f32 = 1.5;

/// Thresholds for scores that are in units of their spread, of which there may be only a few.
impl Ranking {
    /// The threshold with the best F1 once the scores are blurred; of equals, the middle one.
    pub fn best_blurred_f1(&self) -> f32 {
        let Some((highest, lowest)) =
            self.positive(0).zip(self.positive(self.last().true_positives.saturating_sub(1)))
        else {
            return self.allowing(0);
        };
        let lowest = self.negative(0).map_or(lowest, |alarm| alarm.min(lowest)) - ROOM;
        let f1 = |threshold: &f32| {
            let above = |count: fn(&Cut) -> usize| -> f64 {
                let share = |cut: &Cut| 1.0 / (1.0 + f64::from((threshold - cut.score as f32) / BLUR).exp());
                let steps = self.cuts.array_windows();
                steps.map(|[before, cut]| (count(cut) - count(before)) as f64 * share(cut)).sum()
            };
            let found = above(|cut| cut.true_positives);
            found / (self.positives as f64 + found + above(|cut| cut.false_positives))
        };
        let trials =
            (0..=200).map(|step| lowest + (highest - lowest) * step as f32 / 200.0).map(|it| (it, f1(&it)));
        let best = trials.max_set_by(|a, b| a.1.total_cmp(&b.1));
        best[best.len() / 2].0
    }

    /// A threshold that so many negatives pass at most. If nearly all positives score higher still, it lies halfway to them.
    pub fn allowing(&self, negatives: usize) -> f32 {
        let weak = self.positive(self.last().true_positives * 49 / 50);
        match self.negative(negatives.min(self.negatives.saturating_sub(1))) {
            Some(alarm) => weak.map_or(alarm, |weak| alarm.midpoint(weak)).max(alarm + 1e-3),
            None => weak.map_or(0.0, |weak| weak - ROOM),
        }
    }

    fn last(&self) -> &Cut {
        &self.cuts[self.cuts.len() - 1]
    }

    /// The score of the positive with this rank, from 0.
    fn positive(&self, rank: usize) -> Option<f32> {
        self.cuts.iter().find(|cut| cut.true_positives > rank).map(|cut| cut.score as f32)
    }

    fn negative(&self, rank: usize) -> Option<f32> {
        self.cuts.iter().find(|cut| cut.false_positives > rank).map(|cut| cut.score as f32)
    }
}

/// As a command line writes it: `f1`, `fpr=0.01` or `recall=0.95`.
impl std::str::FromStr for Goal {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let text = text.to_lowercase();
        let goal = match text.split_once(['=', ':']).map(|(name, rate)| (name, rate.parse())) {
            None if text == "f1" => Self::F1,
            Some(("fpr", Ok(rate))) => Self::Fpr(rate),
            Some(("recall", Ok(rate))) => Self::Recall(rate),
            _ => return Err(SettingError::Expected { wanted: "f1, fpr=RATE or recall=RATE" }.into()),
        };
        goal.check().map(|()| goal)
    }
}

#[cfg(test)]
mod tests {
    use ndarray::Array2;

    use super::*;

    #[test]
    fn the_threshold_lies_in_the_gap_and_gives_up_an_object_to_keep_out_many_alarms() {
        let ranking = |right: &[f64]| {
            let alarms = [0.0, -0.1, -0.1, -0.2, -0.3].map(|score| (score, false));
            Ranking::of_scores(right.iter().map(|&score| (score, true)).chain(alarms))
        };
        assert!((1.5..3.0).contains(&ranking(&[6.0, 5.0, 5.0, 4.0, -1.0]).best_blurred_f1()));
        assert!((-0.2..-0.1).contains(&ranking(&[6.0, 5.0, 5.0, 4.0, -1.0]).allowing(3)));
        assert_eq!(ranking(&[6.0, 4.0]).allowing(0), 2.0);
    }

    #[test]
    fn each_goal_accepts_the_samples_that_meet_it() {
        let positive = [0.9, 0.8, 0.7, 0.4, 0.3, 0.2, 0.15, 0.1];
        let truth = [1, 1, 0, 1, 0, 0, 0, 1].map(ClassId);
        let table = Array2::from_shape_fn((8, 2), |(row, class)| [1.0 - positive[row], positive[row]][class]);
        let accepted = |goal: Goal| {
            let threshold = goal.threshold(table.view(), &truth, ClassId(1)).unwrap();
            positive.iter().filter(|&&probability| probability >= threshold).count()
        };
        assert_eq!([Goal::F1, Goal::Fpr(0.0), Goal::Fpr(0.5), Goal::Recall(1.0)].map(accepted), [4, 2, 5, 8]);
    }
}

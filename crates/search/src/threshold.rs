//! Choosing the probability from which the positive class is answered.

use ndarray::ArrayView2;
use ocellus_core::{ClassId, Error, Result};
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
        let rejected = cuts.get(chosen + 1).map_or(f64::NEG_INFINITY, |cut| cut.log_odds);
        Some(1.0 / (1.0 + (-cuts[chosen].log_odds.midpoint(rejected)).exp()))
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
            _ => return Err(Error::new("expected f1, fpr=RATE or recall=RATE")),
        };
        goal.check().map(|()| goal)
    }
}

#[cfg(test)]
mod tests {
    use ndarray::Array2;

    use super::*;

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

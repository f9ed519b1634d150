//! A fitted AdaBoost ensemble: its trees' votes add up to log-probabilities.

use ndarray::ArrayView2;
use ocellus_artifact::{pack, unpack};
use ocellus_core::{Explanation, Model, Part, Result, Scores};
use ocellus_tree::{Fitted, scores_from_outputs};

const VERSION: u32 = 1;

pub struct AdaBoostModel(pub Fitted);

impl AdaBoostModel {
    pub fn load(part: &Part) -> Result<Self> {
        let fitted: Fitted = unpack(part, VERSION)?;
        fitted.ensemble.check()?;
        Ok(Self(fitted))
    }
}

impl Model for AdaBoostModel {
    fn scores(&self, rows: ArrayView2<f32>) -> Result<Scores> {
        self.0.ensemble.sums(rows).map(scores_from_outputs)
    }

    fn save(&self) -> Part {
        pack(crate::NAME, VERSION, &self.0)
    }

    fn explain(&self) -> Vec<Explanation> {
        self.0.explain("share of the decrease in Gini impurity")
    }
}

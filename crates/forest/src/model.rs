//! A fitted forest: a class's probability is its mean share in the leaves that a row reaches.

use ndarray::{Array2, ArrayView2};
use ocellus_artifact::{pack, unpack};
use ocellus_core::{Explanation, Model, Part, Result, Scores};
use ocellus_tree::Fitted;

const VERSION: u32 = 1;

/// Stands in for the probability of a class that no tree votes for, whose logarithm would be infinite.
const LEAST_PROBABILITY: f32 = 1e-6;

pub struct ForestModel(pub Fitted);

impl ForestModel {
    pub fn load(part: &Part) -> Result<Self> {
        let fitted: Fitted = unpack(part, VERSION)?;
        fitted.ensemble.check()?;
        Ok(Self(fitted))
    }
}

impl Model for ForestModel {
    fn scores(&self, rows: ArrayView2<f32>) -> Result<Scores> {
        Ok(scores_from_votes(&self.0.ensemble.sums(rows)?, self.0.ensemble.members.len()))
    }

    fn save(&self) -> Part {
        pack(crate::NAME, VERSION, &self.0)
    }

    fn explain(&self) -> Vec<Explanation> {
        self.0.explain("share of the decrease in Gini impurity")
    }
}

/// Log-probabilities from the summed votes of so many `trees`. A lone column is the second class's lead.
pub fn scores_from_votes(votes: &Array2<f32>, trees: usize) -> Scores {
    let share = |row: usize, class: usize| match (votes.ncols(), class) {
        (1, 0) => 0.5 - 0.5 * votes[[row, 0]] / trees as f32,
        (1, _) => 0.5 + 0.5 * votes[[row, 0]] / trees as f32,
        _ => votes[[row, class]] / trees as f32,
    };
    let shape = (votes.nrows(), votes.ncols().max(2));
    Scores::from_shape_fn(shape, |(row, class)| share(row, class).max(LEAST_PROBABILITY).ln())
}

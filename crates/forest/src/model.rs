//! A fitted forest: a class's probability is its mean share in the leaves that a row reaches.

use ndarray::Array2;
use ocellus_core::{Scores, Value};
use ocellus_tree::{Ensemble, Kind};

pub const KIND: Kind = Kind {
    name: "forest",
    importance: "share of the decrease in Gini impurity",
    scores: |sums, trees| scores_from_votes(&sums, trees),
    export: export_votes,
};

/// Stands in for the probability of a class that no tree votes for, whose logarithm would be infinite.
const LEAST_PROBABILITY: f32 = 1e-6;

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

fn export_votes<'g>(votes: Value<'g>, ensemble: &Ensemble) -> Value<'g> {
    let mean = votes / ensemble.members.len() as f32;
    let shares = if ensemble.start.len() == 1 { mean * mean.graph.floats(&[-0.5, 0.5]) + 0.5 } else { mean };
    shares.max(LEAST_PROBABILITY).unary("Log")
}

//! Newton boosting of the log loss (Chen and Guestrin, 2016). From the log of the class prior, each
//! round adds to every output the tree f that greedily minimises
//!
//! ```text
//! Σ_i (g_i·f(x_i) + h_i·f(x_i)²/2) + Σ_leaves (alpha·|v| + lambda·v²/2)
//! g = w·(p - y)    h = w·p·(1 - p), doubled for more than two classes
//! ```
//!
//! scaled by the learning rate. p is the sigmoid of one output, or the softmax of one per class.

use ndarray::{Array2, Axis};
use ocellus_core::Training;
use ocellus_tree::{Binned, Ensemble, Importances, Leaves, Member, Target, TreeModel, grow};

use crate::model::KIND;
use crate::params::BoostingParams;

/// The prior of a class without rows.
const LEAST_PRIOR: f64 = 1e-12;

/// Keeps a row whose probability has reached 0 or 1 from dividing by zero.
const LEAST_HESSIAN: f32 = 1e-16;

pub fn fit(params: &BoostingParams, train: &Training) -> TreeModel {
    let binned = Binned::new(train.rows, params.max_bin);
    let mut booster = Booster::new(params, train, &binned);
    let members = booster.by_ref().take(params.rounds).flatten().collect();
    let ensemble = Ensemble { features: binned.features(), start: booster.start(), members };
    TreeModel { kind: KIND, ensemble, importances: booster.importances.by_mean_gain() }
}

/// Gives each round's trees, one per output, without end.
pub struct Booster<'a, 'rows> {
    params: &'a BoostingParams,
    train: &'a Training<'rows>,
    binned: &'a Binned,
    /// By output, then training row.
    outputs: Array2<f32>,
    importances: Importances,
    trees: usize,
}

impl<'a, 'rows> Booster<'a, 'rows> {
    pub fn new(params: &'a BoostingParams, train: &'a Training<'rows>, binned: &'a Binned) -> Self {
        let start = log_prior(train);
        let outputs = Array2::from_shape_fn((start.len(), binned.rows()), |(output, _)| start[output]);
        Self { params, train, binned, outputs, importances: Importances::new(binned.features()), trees: 0 }
    }

    /// The outputs before any tree.
    pub fn start(&self) -> Vec<f32> {
        log_prior(self.train)
    }

    fn probabilities(&self) -> Array2<f32> {
        if self.outputs.nrows() == 1 {
            return self.outputs.mapv(|margin| 1.0 / (1.0 + (-margin).exp()));
        }
        let highest = self.outputs.fold_axis(Axis(0), f32::NEG_INFINITY, |a, b| a.max(*b));
        let odds = (&self.outputs - &highest).mapv_into(f32::exp);
        let totals = odds.sum_axis(Axis(0));
        odds / totals
    }

    /// The loss's gradients and hessians with respect to one output.
    fn derivatives(&self, probabilities: &Array2<f32>, output: usize) -> (Vec<f32>, Vec<f32>) {
        let (class, curvature) = if probabilities.nrows() == 1 { (1, 1.0) } else { (output, 2.0) };
        let rows = self.train.labels.iter().zip(self.train.weights).zip(probabilities.row(output));
        rows.map(|((label, weight), p)| {
            let y = f32::from(label.index() == class);
            (weight * (p - y), weight * (curvature * p * (1.0 - p)).max(LEAST_HESSIAN))
        })
        .unzip()
    }

    fn add_tree(&mut self, probabilities: &Array2<f32>, output: usize) -> Member {
        let sample = self.params.sampling().draw(self.binned, self.train.seed, self.trees);
        let (mut gradients, mut hessians) = self.derivatives(probabilities, output);
        sample.mask(&mut gradients);
        sample.mask(&mut hessians);
        let penalty = self.params.penalty();
        let target = Target::gradients(&gradients, &hessians, penalty);
        let grown = grow(self.binned, &target, &sample.growth(self.params.max_depth));
        let steps = grown.leaves().map(|leaf| self.params.learning_rate * penalty.step(&leaf.sums));
        let values: Vec<_> = steps.map(|step| step as f32).collect();
        let tree = grown.tree();
        for (sum, leaf) in self.outputs.row_mut(output).iter_mut().zip(self.binned.leaves(&tree)) {
            *sum += values[leaf as usize];
        }
        self.importances.add(&grown);
        self.trees += 1;
        Member { tree, leaves: Leaves::Single { output: output as u32, values } }
    }
}

impl Iterator for Booster<'_, '_> {
    type Item = Vec<Member>;

    fn next(&mut self) -> Option<Vec<Member>> {
        let probabilities = self.probabilities();
        Some((0..probabilities.nrows()).map(|output| self.add_tree(&probabilities, output)).collect())
    }
}

fn log_prior(train: &Training) -> Vec<f32> {
    let mut masses = vec![0.0; train.classes];
    for (label, &weight) in train.labels.iter().zip(train.weights) {
        masses[label.index()] += f64::from(weight);
    }
    let total: f64 = masses.iter().sum();
    let log_share = |mass: &f64| (mass / total).max(LEAST_PRIOR).ln() as f32;
    match &masses[..] {
        [first, second] => vec![log_share(second) - log_share(first)],
        masses => masses.iter().map(log_share).collect(),
    }
}

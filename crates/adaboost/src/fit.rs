//! Multi-class AdaBoost (Zhu, Zou, Rosset and Hastie, 2009), which fits scores F stage by stage to
//!
//! ```text
//! minimise Σ_i w_i·exp(-(F_yi(x_i) - mean_k F_k(x_i)))
//! real:     F_k += rate·log p_k                                p: the weighted class shares in a leaf
//! discrete: F_k += rate·log((K - 1)(1 - e)/e) if k leads there  e: the tree's weighted error
//! ```
//!
//! Each Gini tree is grown on the rows weighted by their terms of that sum. At the minimum, F is the
//! log-probability up to a constant.

use ndarray::{Array2, ArrayView1};
use ocellus_core::Training;
use ocellus_tree::{
    Binned, Ensemble, Grown, Importances, Leaves, Member, Penalty, Stumps, Target, Tree, TreeModel, grow,
};

use crate::model::KIND;
use crate::params::{AdaBoostParams, Variant};

/// The least share that a row, a class in a leaf or an error counts as.
const LEAST_SHARE: f64 = f64::EPSILON;

pub fn fit(params: &AdaBoostParams, train: &Training) -> TreeModel {
    let binned = Binned::new(train.rows, params.bins(train.rows.nrows()));
    let mut booster = Booster::new(params, train, &binned);
    let members = booster.by_ref().take(params.rounds).flatten().collect();
    let ensemble = Ensemble { features: binned.features(), start: booster.start(), members };
    TreeModel { kind: KIND, ensemble, importances: booster.importances.by_total_gain() }
}

/// Gives each round's tree, or none for a round whose tree is no better than chance.
pub struct Booster<'a, 'rows> {
    params: &'a AdaBoostParams,
    train: &'a Training<'rows>,
    binned: &'a Binned,
    stumps: Stumps<'a>,
    /// Whether each class has rows. The others take no part.
    present: Vec<bool>,
    weights: Vec<f64>,
    importances: Importances,
    round: usize,
    finished: bool,
}

impl<'a, 'rows> Booster<'a, 'rows> {
    pub fn new(params: &'a AdaBoostParams, train: &'a Training<'rows>, binned: &'a Binned) -> Self {
        let mut present = vec![false; train.classes];
        train.labels.iter().for_each(|label| present[label.index()] = true);
        let mut weights: Vec<_> = train.weights.iter().map(|&weight| f64::from(weight)).collect();
        normalize(&mut weights);
        let importances = Importances::new(binned.features());
        let stumps = Stumps::new(binned);
        Self { params, train, binned, stumps, present, weights, importances, round: 0, finished: false }
    }

    /// The outputs before any tree.
    pub fn start(&self) -> Vec<f32> {
        let score = |&present: &bool| if present { 0.0 } else { LEAST_SHARE.ln() as f32 };
        match &self.present[..] {
            [first, second] => vec![score(second) - score(first)],
            classes => classes.iter().map(score).collect(),
        }
    }

    fn grow(&mut self) -> Grown {
        let Training { labels, classes, seed, .. } = *self.train;
        let sample = self.params.sampling().draw(self.binned, seed, self.round);
        let mut weights: Vec<_> = self.weights.iter().map(|&weight| weight as f32).collect();
        sample.mask(&mut weights);
        // For two classes, least squares on ±1 chooses Gini's splits with half as many sums.
        let target = if classes == 2 {
            let signed = weights
                .iter()
                .zip(labels)
                .map(|(&weight, label)| if label.index() == 0 { weight } else { -weight });
            Target::gradients(&signed.collect::<Vec<_>>(), &weights, Penalty::NONE)
        } else {
            Target::classes(labels, &weights, classes, 1)
        };
        if self.params.max_depth == 1 && sample.features_per_node >= sample.features.len() {
            self.stumps.grow(&target, &weights, &sample.features)
        } else {
            grow(self.binned, &target, &sample.growth(self.params.max_depth))
        }
    }

    /// Each row's place in a table of leaves by classes.
    fn cells(&self, tree: &Tree) -> Vec<usize> {
        let rows = self.binned.leaves(tree).into_iter().zip(self.train.labels);
        rows.map(|(leaf, label)| leaf as usize * self.train.classes + label.index()).collect()
    }

    /// The weight in each cell. The grower's own sums are too coarse for the logarithm of a tiny share.
    fn masses(&self, cells: &[usize], leaves: usize) -> Array2<f64> {
        // Neighbouring rows add to separate sums, so that none waits for the one before.
        let mut sums = vec![[0.0; 4]; leaves * self.train.classes];
        for (row, (weight, &cell)) in self.weights.iter().zip(cells).enumerate() {
            sums[cell][row % 4] += weight;
        }
        Array2::from_shape_fn((leaves, self.train.classes), |(leaf, class)| {
            sums[leaf * self.train.classes + class].iter().sum()
        })
    }

    /// What each leaf adds to each class's score, and the tree's weight among the importances.
    fn votes(&self, masses: &Array2<f64>, error: f64) -> (Array2<f64>, f64) {
        let rate = self.params.learning_rate;
        let classes = self.present.iter().filter(|&&present| present).count() as f64;
        let mut votes = Array2::zeros(masses.dim());
        if self.params.variant == Variant::Discrete {
            let weight = rate * ((classes - 1.0).max(1.0) * (1.0 - error) / error.max(LEAST_SHARE)).ln();
            masses.outer_iter().enumerate().for_each(|(leaf, masses)| votes[[leaf, leader(masses)]] = weight);
            return (votes, weight);
        }
        for (mut votes, masses) in votes.outer_iter_mut().zip(masses.outer_iter()) {
            let present = || (0..masses.len()).filter(|&class| self.present[class]);
            let total = masses.sum();
            present().for_each(|class| votes[class] = rate * (masses[class] / total).max(LEAST_SHARE).ln());
            let mean = votes.sum() / classes;
            present().for_each(|class| votes[class] -= mean);
        }
        (votes, 1.0)
    }

    /// Multiplies each row's weight by exp(-vote for its class), as far as that differs among rows.
    fn reweigh(&mut self, cells: &[usize], masses: &Array2<f64>, votes: &Array2<f64>) {
        let occupied = votes.iter().zip(masses).filter(|(_, mass)| **mass > 0.0);
        let lowest = occupied.map(|(vote, _)| *vote).fold(f64::INFINITY, f64::min);
        let factors: Vec<_> = votes.iter().map(|vote| (lowest - vote).exp()).collect();
        self.weights.iter_mut().zip(cells).for_each(|(weight, &cell)| *weight *= factors[cell]);
        normalize(&mut self.weights);
    }
}

impl Iterator for Booster<'_, '_> {
    type Item = Vec<Member>;

    fn next(&mut self) -> Option<Vec<Member>> {
        if self.finished {
            return None;
        }
        let grown = self.grow();
        self.round += 1;
        let tree = grown.tree();
        let cells = self.cells(&tree);
        let masses = self.masses(&cells, tree.leaf_count());
        let error: f64 = masses.outer_iter().map(mass_of_the_outvoted).sum();
        let (votes, weight) = self.votes(&masses, error);
        if weight <= 0.0 {
            return Some(Vec::new());
        }
        self.finished = error == 0.0;
        self.importances.add_shares(&grown, weight);
        self.reweigh(&cells, &masses, &votes);
        Some(vec![Member { tree, leaves: leaves_of(&votes) }])
    }
}

fn leaves_of(votes: &Array2<f64>) -> Leaves {
    if votes.ncols() == 2 {
        let values = votes.outer_iter().map(|votes| (votes[1] - votes[0]) as f32).collect();
        Leaves::Single { output: 0, values }
    } else {
        Leaves::several(votes.outer_iter().map(|votes| votes.into_iter().map(|&vote| vote as f32)))
    }
}

/// The heaviest class; of equals, the earliest.
fn leader(masses: ArrayView1<f64>) -> usize {
    (1..masses.len()).fold(0, |best, class| if masses[class] > masses[best] { class } else { best })
}

fn mass_of_the_outvoted(masses: ArrayView1<f64>) -> f64 {
    let leader = leader(masses);
    masses.indexed_iter().filter(|(class, _)| *class != leader).map(|(_, mass)| mass).sum()
}

fn normalize(weights: &mut [f64]) {
    let scale = ArrayView1::from(&*weights).sum().recip();
    weights.iter_mut().for_each(|weight| *weight = (*weight * scale).max(LEAST_SHARE));
}

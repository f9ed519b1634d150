//! Random forests (Breiman, 2001). Each tree is grown on a bootstrap sample, and each node takes the
//! split that lowers Gini's impurity most among a fresh draw of features:
//!
//! ```text
//! P(k | x) = mean over trees of W_k / Σ_j W_j,  W: the weight of each class in the leaf of x
//! ```

use ocellus_core::{Training, random};
use ocellus_tree::{
    Binned, Ensemble, Grown, Growth, Importances, Leaves, Member, Node, Target, TreeModel, grow,
};
use rand::RngExt;
use rand::distr::weighted::WeightedIndex;
use rayon::prelude::*;

use crate::model::KIND;
use crate::params::{ForestParams, Limits};

/// Trees are grown this many per thread at a time, so that only so many are held in their bulky form.
const BATCH_PER_THREAD: usize = 16;

pub fn fit(params: &ForestParams, train: &Training) -> TreeModel {
    let binned = Binned::new(train.rows, params.max_bin);
    let (mut members, mut importances) = (Vec::new(), Importances::new(binned.features()));
    let grow = |index| Plot::new(params, train, &binned, index).grow(params.limits(binned.rows()));
    for grown in in_batches(params.trees, grow) {
        importances.add_shares(&grown, 1.0);
        members.push(member(&grown));
    }
    let ensemble = Ensemble { features: binned.features(), start: no_votes(train), members };
    TreeModel { kind: KIND, ensemble, importances: importances.by_total_gain() }
}

/// The `work` of each tree, done on all threads and given in order.
pub fn in_batches<T: Send>(trees: usize, work: impl Fn(usize) -> T + Sync) -> impl Iterator<Item = T> {
    let batch = BATCH_PER_THREAD * rayon::current_num_threads();
    (0..trees).step_by(batch).flat_map(move |first| {
        (first..trees.min(first + batch)).into_par_iter().map(&work).collect::<Vec<_>>()
    })
}

/// All that is random about one tree: its rows, and the features of a node at each place.
pub struct Plot<'a> {
    binned: &'a Binned,
    target: Target,
    features: Vec<u32>,
    features_per_node: usize,
    seed: u64,
}

impl<'a> Plot<'a> {
    pub fn new(params: &ForestParams, train: &Training, binned: &'a Binned, index: usize) -> Self {
        let mut generator = random::generator(train.seed, "forest", index as u64);
        let rows = binned.rows();
        let draws = ((params.subsample * rows as f64).round() as usize).max(1).min(rows);
        let mut weights = vec![0.0; rows];
        let mut take =
            |row: usize| weights[row] += if params.draw_by_weight { 1.0 } else { train.weights[row] };
        if params.draw_by_weight {
            let chances = WeightedIndex::new(train.weights.iter().copied().map(f64::from))
                .expect("weights are positive");
            (0..draws).for_each(|_| take(generator.sample(&chances)));
        } else if params.bootstrap {
            (0..draws).for_each(|_| take(generator.random_range(0..rows)));
        } else {
            rand::seq::index::sample(&mut generator, rows, draws).into_iter().for_each(take);
        }
        let min_weight =
            params.min_weight_fraction_leaf * weights.iter().copied().map(f64::from).sum::<f64>();
        Self {
            binned,
            target: Target::classes(train.labels, &weights, train.classes, 1).with_min_weight(min_weight),
            features: binned.all_features(),
            features_per_node: params.max_features.out_of(binned.features()),
            seed: generator.random(),
        }
    }

    pub fn grow(&mut self, Limits { max_depth, min_split, min_leaf }: Limits) -> Grown {
        self.target.set_min_leaf(min_leaf);
        let Self { features_per_node, seed, .. } = *self;
        let growth = Growth { max_depth, min_split, features: &self.features, features_per_node, seed };
        grow(self.binned, &self.target, &growth)
    }
}

/// The outputs before any tree: one per class, or for two classes just the second's lead.
pub fn no_votes(train: &Training) -> Vec<f32> {
    vec![0.0; if train.classes == 2 { 1 } else { train.classes }]
}

/// A tree whose leaves vote with their classes' shares.
pub fn member(grown: &Grown) -> Member {
    let total = |leaf: &Node| leaf.sums.iter().sum::<f64>();
    let leaves = if grown.nodes[0].sums.len() == 2 {
        let lead = |leaf: &Node| ((leaf.sums[1] - leaf.sums[0]) / total(leaf)) as f32;
        Leaves::Single { output: 0, values: grown.leaves().map(lead).collect() }
    } else {
        Leaves::several(grown.leaves().map(|leaf| {
            let total = total(leaf);
            leaf.sums.iter().map(move |weight| (weight / total) as f32)
        }))
    };
    Member { tree: grown.tree(), leaves }
}

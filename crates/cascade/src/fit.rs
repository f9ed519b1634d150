//! Gentle boosting (Friedman, Hastie and Tibshirani, 2000) with the log loss's weights, which stay bounded
//! for a mislabelled row. Each round adds to the log-odds F the tree f that greedily minimises
//!
//! ```text
//! Σ_i e_i·(y_i - f(x_i))²    y = ±1    e = w / (1 + exp(y·F))
//! ```
//!
//! scaled by the learning rate, on rows drawn in proportion to e. After each tree, a floor is set that
//! nearly all rows with y = 1 stay above (the soft cascade of Bourdev and Brandt, 2005).

use ocellus_core::{Generator, Training, generator};
use ocellus_tree::{Binned, Growth, Penalty, Target, Tree, grow, sample_features};
use rand::RngExt;

use crate::model::CascadeModel;
use crate::params::CascadeParams;
use crate::probes::Probes;
use crate::trees::{Test, Trees};

/// Boosting ends when the mean of e is below this.
const SEPARATED: f32 = 1e-4;
/// In rows of a draw: it pulls a leaf that rests on few towards zero.
const LEAF_PENALTY: f64 = 4.0;

pub fn fit(params: &CascadeParams, train: &Training) -> CascadeModel {
    let probes = Probes::new(train.rows, params.differences, train.seed);
    let binned = probes.binned(train.rows);
    let boost = |class: usize| {
        let signs =
            train.labels.iter().map(|label| if label.index() == class { 1.0 } else { -1.0 }).collect();
        let sums = vec![0.0; binned.rows()];
        Booster { params, weights: train.weights, probes: &probes, binned: &binned, signs, sums }
            .boost(train.seed)
    };
    let outputs = (usize::from(train.classes == 2)..train.classes).map(boost).collect();
    CascadeModel { features: train.rows.ncols(), depth: params.max_depth, outputs }
}

struct Booster<'a> {
    params: &'a CascadeParams,
    weights: &'a [f32],
    probes: &'a Probes,
    binned: &'a Binned,
    /// y and F, by row.
    signs: Vec<f32>,
    sums: Vec<f32>,
}

impl Booster<'_> {
    fn boost(mut self, seed: u64) -> Trees {
        let mut trees = Trees::default();
        for round in 0..self.params.rounds {
            ocellus_core::check_interrupt();
            let errors = self.errors();
            let total: f32 = errors.iter().sum();
            if total < SEPARATED * errors.len() as f32 {
                break;
            }
            let (tree, values) =
                self.grow(&errors, total, &mut generator(seed, "cascade tree", round as u64));
            for (sum, leaf) in self.sums.iter_mut().zip(self.binned.leaves(&tree)) {
                *sum += values[leaf as usize];
            }
            self.append(&tree, &values, &mut trees);
        }
        trees
    }

    fn errors(&self) -> Vec<f32> {
        let margins: Vec<f32> = self.sums.iter().zip(&self.signs).map(|(sum, sign)| sum * sign).collect();
        let mut errors = vec![0.0; margins.len()];
        ocellus_math::exp_scaled(&mut errors, 1.0, &margins);
        errors.iter_mut().zip(self.weights).for_each(|(error, weight)| *error = weight / (1.0 + *error));
        errors
    }

    /// A tree and its leaves' values.
    fn grow(&self, errors: &[f32], total: f32, generator: &mut Generator) -> (Tree, Vec<f32>) {
        let counts = draw(errors, self.params.rows_per_tree as f32 / total, generator.random());
        let gradients: Vec<f32> = counts.iter().zip(&self.signs).map(|(count, sign)| -sign * count).collect();
        let penalty = Penalty { l2: LEAF_PENALTY, ..Penalty::NONE };
        let features = sample_features(&self.binned.all_features(), self.params.features_per_tree, generator);
        let growth = Growth::new(self.params.max_depth, &features);
        let grown = grow(self.binned, &Target::gradients(&gradients, &counts, penalty), &growth);
        let values = grown.leaves().map(|leaf| (self.params.learning_rate * penalty.step(&leaf.sums)) as f32);
        (grown.tree(), values.collect())
    }

    /// Fills a tree out to the full depth, with tests that send every row left.
    fn append(&self, tree: &Tree, values: &[f32], trees: &mut Trees) {
        let mut level = vec![0];
        for _ in 0..self.params.max_depth {
            let splits = || level.iter().map(|&node| (node, tree.splits.get(node as usize)));
            let idle = Test { threshold: f32::MAX, ..Test::default() };
            trees
                .tests
                .extend(splits().map(|(_, split)| split.map_or(idle, |split| self.probes.test(split))));
            level =
                splits().flat_map(|(node, split)| split.map_or([node; 2], |split| split.children)).collect();
        }
        trees.leaves.extend(level.iter().map(|&node| values[node as usize - tree.splits.len()]));
        trees.floors.push(self.floor(trees.floors.len() + 1));
    }

    fn floor(&self, trees: usize) -> f32 {
        let highest = -(self.params.leniency * (trees as f64).sqrt()) as f32;
        let wanted = self.sums.iter().zip(&self.signs).filter(|(_, sign)| **sign > 0.0);
        let misses = (wanted.clone().count() as f64 * self.params.miss_rate) as usize;
        let mut low: Vec<f32> = wanted.map(|(sum, _)| *sum).filter(|sum| *sum < highest).collect();
        if misses < low.len() { *low.select_nth_unstable_by(misses, f32::total_cmp).1 } else { highest }
    }
}

/// How often each row is drawn by a comb whose teeth are `1 / density` apart and begin at `phase`.
fn draw(errors: &[f32], density: f32, phase: f64) -> Vec<f32> {
    let mut position = phase;
    let count = |error: &f32| {
        let before = position as i64;
        position += f64::from(error * density);
        (position as i64 - before) as f32
    };
    errors.iter().map(count).collect()
}

//! Holds the fast paths to the definitions.

use ndarray::Array2;
use ocellus_core::{ClassId, random};
use rand::RngExt;

use crate::*;

struct Problem {
    rows: Array2<f32>,
    labels: Vec<ClassId>,
    weights: Vec<f32>,
}

impl Problem {
    /// Noisy classes over features with from 2 to about 100 distinct values.
    fn new(seed: u64, classes: usize) -> Self {
        let mut generator = random::generator(seed, "trees", 0);
        let rows = Array2::from_shape_fn((700, 19), |(_, feature)| {
            generator.random_range(0..2 + 5 * feature) as f32
        });
        let label = |row: usize| (rows[[row, 3]] + rows[[row, 9]]) as usize + generator.random_range(0..20);
        let labels = (0..700).map(label).map(|sum| ClassId::new(sum / 20 % classes)).collect();
        let weights = (0..700).map(|_| generator.random_range(0..4) as f32).collect();
        Self { rows, labels, weights }
    }

    fn signed_weights(&self) -> Vec<f32> {
        self.labels
            .iter()
            .zip(&self.weights)
            .map(|(label, weight)| weight * (1.0 - 2.0 * label.index() as f32))
            .collect()
    }

    /// Checks each node against all splits of its rows. `score` is `None` for a child that is not allowed.
    fn check(&self, grown: &Grown, node: usize, rows: &[usize], score: &dyn Fn(&[usize]) -> Option<f64>) {
        let sides = |feature: usize, threshold: f32| -> (Vec<_>, Vec<_>) {
            rows.iter().partition(|&&row| self.rows[[row, feature]] <= threshold)
        };
        let gain = |(left, right): (Vec<_>, Vec<_>)| Some(score(&left)? + score(&right)? - score(rows)?);
        let cuts = (0..19).flat_map(|feature| (0..2 + 5 * feature).map(move |value| (feature, value as f32)));
        let best = cuts.filter_map(|(feature, value)| gain(sides(feature, value))).fold(0.0, f64::max);
        assert_eq!(grown.nodes[node].rows, rows.len());
        let Some(branch) = grown.nodes[node].branch else {
            return assert!(grown.nodes[node].depth == DEPTH || best < 1e-3, "a gain of {best} was missed");
        };
        let (left, right) = sides(branch.feature as usize, branch.threshold);
        assert!((branch.gain - best).abs() < 1e-3, "{} is not the best gain, {best}", branch.gain);
        self.check(grown, branch.left, &left, score);
        self.check(grown, branch.left + 1, &right, score);
    }

    fn check_growth(&self, target: &Target, score: &dyn Fn(&[usize]) -> Option<f64>) {
        let binned = Binned::new(self.rows.view(), 256);
        let grown = grow(&binned, target, &Growth::new(DEPTH, &binned.all_features()));
        let rows: Vec<_> = (0..700).filter(|&row| self.weights[row] > 0.0).collect();
        self.check(&grown, 0, &rows, score);
    }
}

const DEPTH: usize = 7;

#[test]
fn every_split_on_gradients_is_the_best_there_is() {
    let held_back = Penalty { l1: 0.0, l2: 2.0, min_weight: 3.0, min_gain: 0.0 };
    let penalties = [Penalty::NONE, Penalty { l1: 0.5, ..held_back }, held_back];
    for (penalty, seed) in penalties.into_iter().zip(0..) {
        let problem = Problem::new(seed, 2);
        let gradients = problem.signed_weights();
        problem.check_growth(&Target::gradients(&gradients, &problem.weights, penalty), &|rows| {
            let sum = |values: &[f32]| rows.iter().map(|&row| f64::from(values[row])).sum::<f64>();
            let (gradient, hessian) = ((sum(&gradients).abs() - penalty.l1).max(0.0), sum(&problem.weights));
            (hessian >= penalty.min_weight.max(0.5)).then(|| gradient * gradient / (hessian + penalty.l2))
        });
    }
}

#[test]
fn every_split_on_classes_is_the_best_there_is() {
    for (classes, min_leaf) in [(2, 1), (4, 3)] {
        let problem = Problem::new(2, classes);
        problem.check_growth(
            &Target::classes(&problem.labels, &problem.weights, classes, min_leaf),
            &|rows| {
                let mut sums = vec![0.0; classes];
                rows.iter()
                    .for_each(|&row| sums[problem.labels[row].index()] += f64::from(problem.weights[row]));
                (rows.len() >= min_leaf)
                    .then(|| sums.iter().map(|sum| sum * sum).sum::<f64>() / sums.iter().sum::<f64>())
            },
        );
    }
}

#[test]
fn bytes_grow_the_tree_that_their_floats_do() {
    let problem = Problem::new(3, 3);
    let target = Target::classes(&problem.labels, &problem.weights, 3, 1);
    let bytes = problem.rows.mapv(|value| value as u8);
    let [floats, bytes] = [Binned::new(problem.rows.view(), 20), Binned::from_bytes(bytes, 20)]
        .map(|binned| grow(&binned, &target, &Growth::new(5, &binned.all_features())));
    assert_eq!(floats, bytes);
}

#[test]
fn blocks_bins_and_single_rows_reach_the_same_leaves() {
    let problem = Problem::new(4, 4);
    let binned = Binned::new(problem.rows.view(), 256);
    let target = Target::classes(&problem.labels, &problem.weights, 4, 1);
    for depth in [0, 3, 40] {
        let tree = grow(&binned, &target, &Growth::new(depth, &binned.all_features())).tree();
        let plain: Vec<_> =
            problem.rows.outer_iter().map(|row| tree.leaf(|feature| row[feature]) as u32).collect();
        assert_eq!(binned.leaves(&tree), plain);
        let leaves =
            Leaves::Single { output: 0, values: (0..tree.leaf_count()).map(|leaf| leaf as f32).collect() };
        let ensemble = Ensemble { features: 19, start: vec![0.0], members: vec![Member { tree, leaves }] };
        assert_eq!(
            ensemble.sums(problem.rows.view()).unwrap().column(0).mapv(|leaf| leaf as u32).to_vec(),
            plain
        );
    }
}

#[test]
fn skipping_features_changes_no_stump() {
    let mut problem = Problem::new(5, 2);
    let binned = Binned::new(problem.rows.view(), 256);
    let (mut stumps, features) = (Stumps::new(&binned), binned.all_features());
    for _ in 0..300 {
        let target = Target::gradients(&problem.signed_weights(), &problem.weights, Penalty::NONE);
        let stump = stumps.grow(&target, &problem.weights, &features);
        assert_eq!(stump, grow(&binned, &target, &Growth::new(1, &features)));
        let steps: Vec<_> = stump.leaves().map(|leaf| Penalty::NONE.step(&leaf.sums) as f32).collect();
        for (row, leaf) in binned.leaves(&stump.tree()).into_iter().enumerate() {
            let sign = 1.0 - 2.0 * problem.labels[row].index() as f32;
            problem.weights[row] *= (0.05 * sign * steps[leaf as usize]).exp();
        }
    }
}

#[test]
fn a_node_that_draws_only_constant_features_still_splits() {
    let rows = Array2::from_shape_fn((4, 50), |(row, feature)| if feature == 31 { row as f32 } else { 0.0 });
    let binned = Binned::new(rows.view(), 256);
    let target = Target::classes(&[0, 0, 1, 1].map(ClassId::new), &[1.0; 4], 2, 1);
    let features = binned.all_features();
    let tree = grow(&binned, &target, &Growth { features_per_node: 1, ..Growth::new(3, &features) }).tree();
    assert_eq!(tree.splits, [Split { feature: 31, threshold: 1.5, children: [1, 2] }]);
}

#[test]
fn damaged_trees_and_rows_of_another_width_are_refused() {
    let ensemble = |feature, children| {
        let tree = Tree { splits: vec![Split { feature, threshold: 0.0, children }] };
        let leaves = Leaves::Single { output: 0, values: vec![1.0, 2.0] };
        Ensemble { features: 2, start: vec![0.0], members: vec![Member { tree, leaves }] }
    };
    assert!(ensemble(1, [1, 2]).is_sound());
    for damaged in [ensemble(2, [1, 2]), ensemble(1, [0, 2]), ensemble(1, [1, 3])] {
        assert!(!damaged.is_sound());
    }
    let error = ensemble(1, [1, 2]).sums(Array2::zeros((1, 3)).view()).unwrap_err();
    assert_eq!(error.cause, "the model takes 2 features per row, not 3");
}

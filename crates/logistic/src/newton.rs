//! Proximal Newton steps on a working set, for objectives with an L1 penalty:
//!
//! ```text
//! step = argmin over d   gᵀd + ½ dᵀHd + penalty(w + d)      g and H are the loss's gradient and Hessian
//! ```
//!
//! followed by a line search, as in Yuan, Ho and Lin, "An improved GLMNET for L1-regularized logistic
//! regression" (2012). Only the weights in use and the steepest of the others take part in a step.

use itertools::Itertools;
use ndarray::{Array1, Array2, ArrayView1, ArrayView2, Axis};
use ocellus_math::Aligned;

use crate::linear::{Linear, backward, mean};
use crate::loss::{Evaluation, Loss, Penalty, is_worthwhile, sum};
use crate::quadratic::{self, Step};

const MOST_STEPS: usize = 300;

/// A solver that goes on from its last solution.
pub struct Newton<'a> {
    rows: ArrayView2<'a, f32>,
    loss: &'a Loss<'a>,
    mean: Array1<f32>,
    /// Each feature that has been in a working set, less its mean.
    columns: Vec<Option<Aligned>>,
    weights: Array2<f64>,
    /// The margin of the mean row.
    bias: Array1<f64>,
    margins: Array2<f64>,
    evaluation: Evaluation,
}

impl<'a> Newton<'a> {
    pub fn new(rows: ArrayView2<'a, f32>, loss: &'a Loss) -> Self {
        let margins = Array2::zeros((loss.outputs(), rows.nrows()));
        let (weights, bias) = (Array2::zeros((loss.outputs(), rows.ncols())), Array1::zeros(loss.outputs()));
        let (columns, evaluation) = (Vec::from_fn(rows.ncols(), |_| None), loss.evaluate(margins.view()));
        Self { rows, loss, mean: mean(rows), columns, weights, bias, evaluation, margins }
    }

    /// The minimum, and the steps to it.
    pub fn minimise(
        &mut self,
        penalty: Penalty,
        tolerance: f64,
        most_steps: Option<usize>,
    ) -> (Linear, usize) {
        let mut steps = 0;
        while steps < most_steps.unwrap_or(MOST_STEPS) {
            ocellus_core::check_interrupt();
            steps += 1;
            let objective =
                self.evaluation.loss + self.weights.iter().map(|&weight| penalty.of(weight)).sum::<f64>();
            if !is_worthwhile(self.step(penalty), objective, tolerance) {
                break;
            }
        }
        let bias = &self.bias - self.weights.dot(&self.mean.mapv(f64::from));
        let (weights, bias) = (self.weights.mapv(|weight| weight as f32), bias.mapv(|bias| bias as f32));
        (Linear { weights, bias }, steps)
    }

    /// Returns the gain that the step promised, or 0 if it could not be taken.
    fn step(&mut self, penalty: Penalty) -> f64 {
        let slopes = self.loss.slopes(&self.evaluation);
        let sets = self.working_sets(&slopes, penalty.l1);
        self.collect_columns(sets.iter().flatten().copied());
        let coordinates = sets.iter().zip(self.weights.outer_iter()).map(|(set, weights)| {
            set.iter()
                .filter_map(|&feature| Some((self.columns[feature].as_deref()?, weights[feature])))
                .collect()
        });
        let Step { moves, bias, margins } =
            quadratic::minimise(self.loss, &self.evaluation, &slopes, coordinates.collect(), penalty);

        let penalty_at = |length: f64| {
            moves.iter().flatten().map(|&[from, to]| penalty.of(from + length * (to - from))).sum()
        };
        let loss_slope: f64 =
            slopes.iter().zip(&margins).map(|(&slope, change)| f64::from(slope) * change).sum();
        let slope: f64 = loss_slope + penalty_at(1.0) - penalty_at(0.0);
        let found = (slope < 0.0)
            .then(|| self.loss.search_line((&self.margins, &self.evaluation), &margins, slope, penalty_at));
        let Some((length, evaluation)) = found.flatten() else { return 0.0 };

        for ((set, moves), mut weights) in sets.iter().zip(moves).zip(self.weights.outer_iter_mut()) {
            set.iter()
                .zip(moves)
                .for_each(|(&feature, [from, to])| weights[feature] = from + length * (to - from));
        }
        self.bias.scaled_add(length, &bias);
        self.margins.scaled_add(length, &margins);
        self.evaluation = evaluation;
        -slope
    }

    /// For each output, the features whose weights may change.
    fn working_sets(&self, slopes: &Array2<f32>, l1: f64) -> Vec<Vec<usize>> {
        let mut gradient = backward(slopes.view(), self.rows);
        for (mut gradient, slopes) in gradient.outer_iter_mut().zip(slopes.outer_iter()) {
            gradient.scaled_add(-sum(slopes) as f32, &self.mean);
        }
        let outputs = self.weights.axis_iter(Axis(0)).zip(gradient.outer_iter());
        outputs.map(|(weights, gradient)| working_set(weights, gradient, l1)).collect()
    }

    fn collect_columns(&mut self, features: impl Iterator<Item = usize>) {
        let missing =
            features.filter(|&feature| self.columns[feature].is_none()).sorted().dedup().collect_vec();
        // Neighbouring features share cache lines, so several are read in one pass.
        for features in missing.chunks(32) {
            let mut columns = features.iter().map(|_| Aligned::filled(self.rows.nrows(), 0.0)).collect_vec();
            for (at, row) in self.rows.outer_iter().enumerate() {
                let wanted = columns.iter_mut().zip(features);
                wanted.for_each(|(column, &feature)| column[at] = row[feature] - self.mean[feature]);
            }
            features.iter().zip(columns).for_each(|(&feature, column)| self.columns[feature] = Some(column));
        }
    }
}

/// The features in use, and up to as many again of those that the penalty cannot hold at zero.
fn working_set(weights: ArrayView1<f64>, gradient: ArrayView1<f32>, l1: f64) -> Vec<usize> {
    const LEAST_NEWCOMERS: usize = 100;
    let mut set = weights.iter().positions(|&weight| weight != 0.0).collect_vec();
    let steepness = |feature: usize| gradient[feature].abs();
    let eager =
        (0..weights.len()).filter(|&feature| f64::from(steepness(feature)) > l1 && weights[feature] == 0.0);
    set.extend(
        eager.k_largest_by(set.len().max(LEAST_NEWCOMERS), |&a, &b| steepness(a).total_cmp(&steepness(b))),
    );
    set
}

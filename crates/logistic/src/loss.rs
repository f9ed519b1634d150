//! The objective: log loss as a function of the margins, and the penalty on the weights.

use itertools::Itertools;
use ndarray::{Array2, ArrayView1, ArrayView2, ArrayViewMut2, Axis, s};
use ocellus_core::Training;
use rayon::prelude::*;

/// Rows are summed in blocks of a fixed size, so that no sum depends on the number of threads.
const BLOCK: usize = 4096;

/// The weighted log loss over the classes that have rows.
///
/// Each class has an output: a line of weights, a bias and a margin per row. Of just two classes the first
/// has none, and a margin of zero.
#[derive(Clone)]
pub struct Loss<'a> {
    /// The class of each output.
    pub classes: Vec<usize>,
    /// The class without an output, if there is one.
    pub reference: Option<usize>,
    pub weights: &'a [f32],
    /// The output of each row's class.
    targets: Vec<Option<usize>>,
    /// Probabilities are kept this far from 0 and 1.
    clip: f64,
}

/// The loss at some margins.
pub struct Evaluation {
    pub loss: f64,
    /// By output and row.
    pub probabilities: Array2<f64>,
}

impl<'a> Loss<'a> {
    pub fn new(train: &Training<'a>) -> Self {
        let mut classes: Vec<_> = train.labels.iter().map(|label| label.index()).sorted().dedup().collect();
        let reference = matches!(classes.len(), 1 | 2).then(|| classes.remove(0));
        let targets = train.labels.iter().map(|label| classes.binary_search(&label.index()).ok()).collect();
        Self { classes, reference, weights: train.weights, targets, clip: 0.0 }
    }

    pub fn clipped(&self, clip: f64) -> Self {
        Self { clip, ..self.clone() }
    }

    pub fn outputs(&self) -> usize {
        self.classes.len()
    }

    pub fn evaluate(&self, margins: ArrayView2<f64>) -> Evaluation {
        let mut probabilities = margins.to_owned();
        let blocks = probabilities.axis_chunks_iter_mut(Axis(1), BLOCK).into_par_iter().enumerate();
        let losses: Vec<_> = blocks.map(|(block, values)| self.softmax(values, block * BLOCK)).collect();
        Evaluation { loss: losses.iter().sum(), probabilities }
    }

    /// Turns the margins of the rows from `first` on into probabilities, and returns their loss.
    fn softmax(&self, mut values: ArrayViewMut2<f64>, first: usize) -> f64 {
        let reference = if self.reference.is_some() { 0.0 } else { f64::NEG_INFINITY };
        let most_loss = -self.clip.ln();
        let mut loss = 0.0;
        for row in 0..values.ncols() {
            let mut values = values.column_mut(row);
            let own = self.targets[first + row].map_or(0.0, |output| values[output]);
            let highest = values.iter().fold(reference, |highest, &margin| highest.max(margin));
            let odds = |margin: f64| if margin == highest { 1.0 } else { (margin - highest).exp() };
            let mut total = odds(reference);
            for value in &mut values {
                *value = odds(*value);
                total += *value;
            }
            values.iter_mut().for_each(|value| *value = (*value / total).clamp(self.clip, 1.0 - self.clip));
            loss += f64::from(self.weights[first + row])
                * (total.ln() + highest - own).clamp(self.clip, most_loss);
        }
        loss
    }

    /// The loss's slope along each margin, by output and row.
    pub fn slopes(&self, at: &Evaluation) -> Array2<f32> {
        Array2::from_shape_fn(at.probabilities.dim(), |(output, row)| {
            let truth = f64::from(self.targets[row] == Some(output));
            self.weights[row] * (at.probabilities[[output, row]] - truth) as f32
        })
    }

    /// The loss's second derivative along each margin of one output.
    pub fn curvatures(&self, at: &Evaluation, output: usize) -> Vec<f32> {
        /// Keeps the steps finite, and the arithmetic clear of subnormal numbers.
        const LEAST: f64 = 1e-10;
        let rows = at.probabilities.slice(s![output, ..]).into_iter().zip(self.weights);
        rows.map(|(p, weight)| weight * (p * (1.0 - p)).max(LEAST) as f32).collect()
    }

    /// Halves a step until the objective falls by a share of what its `slope` promises. `penalty` gives
    /// the penalty after a step of some length. Returns the length, with the loss there.
    pub fn search_line(
        &self,
        start: (&Array2<f64>, &Evaluation),
        change: &Array2<f64>,
        slope: f64,
        penalty: impl Fn(f64) -> f64,
    ) -> Option<(f64, Evaluation)> {
        let (margins, before) = (start.0, start.1.loss + penalty(0.0));
        (0..40).map(|halvings| 0.5_f64.powi(halvings)).find_map(|length| {
            let after = self.evaluate((change * length + margins).view());
            (after.loss + penalty(length) <= before + 1e-3 * length * slope).then_some((length, after))
        })
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Penalty {
    pub l1: f64,
    pub l2: f64,
}

impl Penalty {
    #[inline]
    pub fn slope(self, weight: f64) -> f64 {
        self.l2 * weight + if weight == 0.0 { 0.0 } else { self.l1.copysign(weight) }
    }

    #[inline]
    pub fn of(self, weight: f64) -> f64 {
        self.l1 * weight.abs() + 0.5 * self.l2 * weight * weight
    }
}

/// Whether a step that promises to lower `objective` by `gain` is worth taking.
pub fn is_worthwhile(gain: f64, objective: f64, tolerance: f64) -> bool {
    // Without a penalty, the objective of separable classes falls for ever.
    gain > tolerance * objective.max(0.1)
}

pub fn sum(values: ArrayView1<f32>) -> f64 {
    values.iter().map(|&value| f64::from(value)).sum()
}

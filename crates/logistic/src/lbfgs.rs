//! Limited-memory BFGS, for objectives without an L1 penalty (Nocedal, "Updating quasi-Newton matrices with
//! limited storage", 1980):
//!
//! ```text
//! step = −B·gradient      B is the inverse of (mean curvature · covariance + l2), corrected by recent steps
//! ```
//!
//! A step reads the rows twice; its line search needs only the margins.

use std::collections::VecDeque;

use ndarray::{Array1, Array2, ArrayView2, Axis, CowArray, Ix2, s};
use ocellus_core::{ProblemSize, Result};
use ocellus_math::{add_scaled, dot};

use crate::linear::{Linear, backward, forward, mean};
use crate::loss::{Evaluation, Loss, is_worthwhile, sum};
use crate::span::Span;
use crate::whitening::{self, Whitening};

const MOST_STEPS: usize = 2000;
/// The recent steps that are remembered.
const MEMORY: usize = 20;

/// Weights by output and feature, with a last column for the margin of the mean row.
type Point = Array2<f32>;

/// A solver that goes on from its last solution.
pub struct Lbfgs<'a> {
    /// The training rows, or their coordinates in `span` if they are few and long.
    rows: CowArray<'a, f32, Ix2>,
    span: Option<Span<'a>>,
    loss: &'a Loss<'a>,
    mean: Array1<f32>,
    whitening: Whitening,
    point: Array2<f64>,
    margins: Array2<f64>,
    evaluation: Evaluation,
}

/// A step, the change in the gradient along it, and their dot product.
struct Secant {
    step: Point,
    change: Point,
    curvature: f32,
}

/// About the most that a solver allocates.
pub fn bytes(size: ProblemSize) -> usize {
    let per_class = 3 * MEMORY * size.features + 12 * size.rows;
    size.classes * per_class * size_of::<f32>() + whitening::bytes(size.rows, size.features)
}

impl<'a> Lbfgs<'a> {
    pub fn new(rows: ArrayView2<'a, f32>, loss: &'a Loss) -> Result<Self> {
        let span = Span::pays(rows).then(|| Span::new(rows)).transpose()?;
        let rows: CowArray<_, _> = span.as_ref().map_or(rows.into(), |span| span.coordinates().into());
        let mean = mean(rows.view());
        let margins = Array2::zeros((loss.outputs(), rows.nrows()));
        let (whitening, evaluation) =
            (Whitening::new(rows.view(), mean.view()), loss.evaluate(margins.view()));
        let point = Array2::zeros((loss.outputs(), rows.ncols() + 1));
        Ok(Self { whitening, point, evaluation, rows, span, loss, mean, margins })
    }

    /// The minimum, and the steps to it.
    pub fn minimise(
        &mut self,
        l2: f64,
        tolerance: f64,
        most_steps: Option<usize>,
    ) -> Result<(Linear, usize)> {
        let mut secants = VecDeque::<Secant>::new();
        let (mut gradient, mut steps) = (self.gradient(l2), 0);
        while steps < most_steps.unwrap_or(MOST_STEPS) {
            ocellus_core::check_interrupt();
            steps += 1;
            self.whitening.adapt(self.mean_curvature(), l2)?;
            let direction = self.direction(&gradient, &secants);
            let slope = f64::from(inner(&gradient, &direction));
            let Some(length) = self.advance(&direction, slope, l2, tolerance) else { break };

            let previous = std::mem::replace(&mut gradient, self.gradient(l2));
            let (step, change) = (direction * length as f32, &gradient - previous);
            let curvature = inner(&step, &change);
            if curvature > 0.0 {
                secants.truncate(MEMORY - 1);
                secants.push_front(Secant { step, change, curvature });
            }
        }
        let linear = self.function(&self.point.mapv(|value| value as f32));
        Ok(match &self.span {
            Some(span) => (span.expand(linear), steps),
            None => (linear, steps),
        })
    }

    fn function(&self, point: &Point) -> Linear {
        let weights = point.slice(s![.., ..-1]).to_owned();
        Linear { bias: &point.column(self.mean.len()) - weights.dot(&self.mean), weights }
    }

    fn gradient(&self, l2: f64) -> Point {
        let slopes = self.loss.slopes(&self.evaluation);
        let totals = slopes.map_axis(Axis(1), |slopes| sum(slopes) as f32);
        let mut gradient = self.point.mapv(|weight| (l2 * weight) as f32);
        gradient.column_mut(self.mean.len()).assign(&totals);
        let mut weights = gradient.slice_mut(s![.., ..-1]);
        weights += &backward(slopes.view(), self.rows.view());
        let outputs = weights.outer_iter_mut().zip(totals);
        outputs.for_each(|(mut weights, total)| weights.scaled_add(-total, &self.mean));
        gradient
    }

    fn mean_curvature(&self) -> f64 {
        self.evaluation.probabilities.iter().map(|p| p * (1.0 - p)).sum::<f64>() / self.margins.len() as f64
    }

    /// The two-loop recursion; `secants` are newest first.
    fn direction(&self, gradient: &Point, secants: &VecDeque<Secant>) -> Point {
        let mut direction = -gradient;
        let mut shares = Vec::new();
        for Secant { step, change, curvature } in secants {
            let share = inner(step, &direction) / curvature;
            add(&mut direction, -share, change);
            shares.push(share);
        }
        direction = self.whitening.solve(&direction);
        if let Some(Secant { change, curvature, .. }) = secants.front() {
            direction *= curvature / inner(change, &self.whitening.solve(change));
        }
        for (Secant { step, change, curvature }, share) in secants.iter().zip(shares).rev() {
            let excess = inner(change, &direction) / curvature;
            add(&mut direction, share - excess, step);
        }
        direction
    }

    /// Moves along `direction`, unless too little is to be gained. Returns the length of the step.
    fn advance(&mut self, direction: &Point, slope: f64, l2: f64, tolerance: f64) -> Option<f64> {
        let step = direction.mapv(f64::from);
        let (weights, changes) = (self.point.slice(s![.., ..-1]), step.slice(s![.., ..-1]));
        let [square, mixed, step_square] =
            [(weights, weights), (weights, changes), (changes, changes)].map(|(a, b)| (&a * &b).sum());
        let penalty = |length: f64| 0.5 * l2 * (square + length * (2.0 * mixed + length * step_square));
        if !is_worthwhile(-slope, self.evaluation.loss + penalty(0.0), tolerance) {
            return None;
        }
        let Linear { weights, bias } = self.function(direction);
        let change = (forward(weights.view(), self.rows.view()) + bias.insert_axis(Axis(1))).mapv(f64::from);
        let (length, evaluation) =
            self.loss.search_line((&self.margins, &self.evaluation), &change, slope, penalty)?;
        self.point.scaled_add(length, &step);
        self.margins.scaled_add(length, &change);
        self.evaluation = evaluation;
        Some(length)
    }
}

fn inner(a: &Point, b: &Point) -> f32 {
    dot(flat(a), flat(b))
}

fn add(sum: &mut Point, factor: f32, values: &Point) {
    add_scaled(sum.as_slice_mut().expect("points are in standard layout"), factor, flat(values));
}

fn flat(point: &Point) -> &[f32] {
    point.as_slice().expect("points are in standard layout")
}

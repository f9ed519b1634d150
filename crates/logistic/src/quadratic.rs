//! Coordinate descent on the quadratic model of one Newton step.
//!
//! With p the probabilities of a row and δ the change in its margins, the loss changes by about
//!
//! ```text
//! slopes·δ + ½ weight·(Σ p·δ² − (Σ p·δ)²)
//! ```
//!
//! The outputs take turns, each with the others' δ fixed. A weight always moves together with the bias, in
//! the proportion that leaves the bias optimal.

use ndarray::{Array1, Array2, ArrayView1};
use ocellus_core::random::{self, Generator};
use ocellus_math::{Aligned, add_scaled, dot, vectorized};
use rand::seq::SliceRandom;

use crate::loss::{Evaluation, Loss, Penalty, sum};

const MOST_TURNS: usize = 30;
/// Passes over the weights that are not zero in each turn, after one pass over all.
const PASSES: usize = 6;
/// A model is solved when a turn adds less than this share to the gain.
const SETTLED: f64 = 0.02;

/// The solution of the model.
pub struct Step {
    /// For each output and each of its coordinates, the weight before and after.
    pub moves: Vec<Vec<[f64; 2]>>,
    /// The change in each bias.
    pub bias: Array1<f64>,
    /// The change in the margins, by output and row.
    pub margins: Array2<f64>,
}

/// `coordinates` has, for each output, the columns that may be used and their present weights.
pub fn minimise(
    loss: &Loss,
    at: &Evaluation,
    slopes: &Array2<f32>,
    coordinates: Vec<Vec<(&[f32], f64)>>,
    penalty: Penalty,
) -> Step {
    let outputs = coordinates.into_iter().enumerate();
    let mut outputs: Vec<_> =
        outputs.map(|(index, coordinates)| Output::new(&loss.curvatures(at, index), coordinates)).collect();
    let mut margins = Array2::<f64>::zeros(slopes.dim());
    // For each row, Σ p·δ over all outputs.
    let mut expected = Array1::<f64>::zeros(slopes.ncols());
    let weights = ArrayView1::from(loss.weights).mapv(f64::from);
    let mut order = random::generator(0, "coordinates", 0);
    let mut total_gain = 0.0;
    for _ in 0..MOST_TURNS {
        let mut gain = 0.0;
        for (index, output) in outputs.iter_mut().enumerate() {
            let (p, mut change) = (at.probabilities.row(index), margins.row_mut(index));
            for (row, slope) in output.slopes.iter_mut().enumerate() {
                *slope =
                    slopes[[index, row]] + (weights[row] * p[row] * (change[row] - expected[row])) as f32;
            }
            gain += output.take_turn(penalty, &mut order);
            let new = output.margin_changes();
            expected += &((&new - &change) * p);
            change.assign(&new);
        }
        total_gain += gain;
        if gain <= SETTLED * total_gain {
            break;
        }
    }
    let moves = |output: &Output| output.coordinates.iter().map(|it| [it.start, it.weight]).collect();
    let bias = outputs.iter().map(|output| output.bias).collect();
    Step { moves: outputs.iter().map(moves).collect(), bias, margins }
}

/// The model as one output sees it.
struct Output<'a> {
    /// The model's first and second derivatives along each row's margin.
    slopes: Aligned,
    curvatures: Aligned,
    total_curvature: f64,
    coordinates: Vec<Coordinate<'a>>,
    bias: f64,
}

struct Coordinate<'a> {
    column: &'a [f32],
    /// The column's mean and the sum of its squared deviations, with rows weighted by their curvature.
    centre: f32,
    curvature: f64,
    start: f64,
    weight: f64,
}

impl<'a> Output<'a> {
    fn new(curvatures: &[f32], coordinates: Vec<(&'a [f32], f64)>) -> Self {
        let zeros = || Aligned::filled(curvatures.len(), 0.0);
        let (total_curvature, mut aligned, mut squares) = (sum(curvatures.into()), zeros(), zeros());
        aligned.copy_from_slice(curvatures);
        let coordinate = |(column, weight): (&'a [f32], f64)| {
            let centre = dot(column, &aligned) / total_curvature as f32;
            vectorized!(_ => squares.iter_mut().zip(column).for_each(|(square, value)| *square = (value - centre).powi(2)));
            Coordinate { column, centre, curvature: dot(&squares, &aligned).into(), start: weight, weight }
        };
        let coordinates = coordinates.into_iter().map(coordinate).collect();
        Self { slopes: zeros(), curvatures: aligned, total_curvature, coordinates, bias: 0.0 }
    }

    /// Returns a lower bound on the gain.
    fn take_turn(&mut self, penalty: Penalty, order: &mut Generator) -> f64 {
        let shift = -sum((&*self.slopes).into()) / self.total_curvature;
        self.bias += shift;
        add_scaled(&mut self.slopes, shift as f32, &self.curvatures);

        let mut gain = 0.5 * self.total_curvature * shift * shift;
        let mut active: Vec<_> = (0..self.coordinates.len()).collect();
        for _ in 0..=PASSES {
            // In a fixed order, similar features would converge far more slowly.
            active.shuffle(order);
            gain += active.iter().map(|&index| self.improve(index, penalty)).sum::<f64>();
            active.retain(|&index| self.coordinates[index].weight != 0.0);
        }
        gain
    }

    fn improve(&mut self, index: usize, Penalty { l1, l2 }: Penalty) -> f64 {
        let Coordinate { column, centre, curvature, weight, .. } = self.coordinates[index];
        // The slopes sum to zero, so the column needs no centring here.
        let pull = curvature * weight - f64::from(dot(column, &self.slopes));
        let best = if pull.abs() > l1 && curvature > 0.0 {
            (pull - l1.copysign(pull)) / (curvature + l2)
        } else {
            0.0
        };
        let change = best - weight;
        if change != 0.0 {
            self.coordinates[index].weight = best;
            self.bias -= change * f64::from(centre);
            let (rows, change) = (self.slopes.iter_mut().zip(&*self.curvatures).zip(column), change as f32);
            vectorized!(_ => rows.for_each(|((slope, curvature), value)| *slope += change * curvature * (value - centre)));
        }
        0.5 * (curvature + l2) * change * change
    }

    fn margin_changes(&self) -> Array1<f64> {
        let mut changes = vec![self.bias; self.slopes.len()];
        for moved in self.coordinates.iter().filter(|it| it.weight != it.start) {
            add_scaled(&mut changes, moved.weight - moved.start, moved.column);
        }
        changes.into()
    }
}

//! Full-batch gradient descent from zero weights, with a fixed rate:
//!
//! ```text
//! p = softmax(X·w + b), clipped to [1e-10, 1 − 1e-10]
//! w ← w − rate · clip((Xᵀ(p − y) + l1·sign(w) + l2·w) / m, ±1)
//! b ← b − rate · clip(Σ(p − y) / m, ±1)
//! ```
//!
//! A step is bound by reading X, so X is stored in [bands](crate::bands) and read once: while a band is in
//! the cache, its weights are updated and its part of the next margins is added.

use ndarray::{Array1, Array2, ArrayView2};
use ocellus_math::simd::Simd;
use ocellus_math::{Aligned, add_scaled, vectorized};
use rayon::prelude::*;

use crate::bands::{self, Block, HEIGHT, Pixels, Values, WIDTH, add_and_look_ahead};
use crate::linear::{Linear, part_size};
use crate::loss::{Loss, Penalty, sum};
use crate::params::Settings;

const CLIP: f64 = 1e-10;

/// The function after the last step, and the cost before each step.
pub fn descend(rows: ArrayView2<f32>, loss: &Loss, settings: &Settings) -> (Linear, Vec<f64>) {
    let per_row = 1.0 / rows.nrows() as f64;
    let rule = Rule { rate: settings.learning_rate(), per_row, penalty: settings.penalty() };
    let run = if Pixels::can_hold(rows) { run::<Pixels> } else { run::<Values> };
    run(rows, &loss.clipped(CLIP), rule, settings.iterations())
}

fn run<B: Block>(rows: ArrayView2<f32>, loss: &Loss, rule: Rule, iterations: u32) -> (Linear, Vec<f64>) {
    let table = bands::pack::<B>(rows);
    let bands: Vec<_> = table.outer_iter().filter_map(|band| band.to_slice()).collect();
    let mut weights = vec![vec![[0.0; WIDTH]; bands.len()]; loss.outputs()];
    let mut bias = Array1::zeros(loss.outputs());
    let (mut margins, mut penalty) = (Array2::zeros((loss.outputs(), rows.nrows())), 0.0);
    let mut costs = Vec::new();
    for _ in 0..iterations {
        ocellus_core::check_interrupt();
        let evaluation = loss.evaluate(margins.view());
        costs.push((evaluation.loss + std::mem::take(&mut penalty)) * rule.per_row);
        for (output, slopes) in loss.slopes(&evaluation).outer_iter().enumerate() {
            let mut padded = Aligned::filled(table.ncols() * HEIGHT, 0.0);
            padded.iter_mut().zip(slopes).for_each(|(to, &slope)| *to = slope);
            bias[output] -= rule.step(sum(slopes));
            let mut new_margins = vec![bias[output]; rows.nrows()];
            penalty += step_weights(rule, &bands, &padded, &mut weights[output], &mut new_margins);
            margins.row_mut(output).assign(&Array1::from(new_margins));
        }
    }
    let weight = |(output, feature): (usize, usize)| weights[output].as_flattened()[feature] as f32;
    let weights = Array2::from_shape_fn((loss.outputs(), rows.ncols()), weight);
    (Linear { weights, bias: bias.mapv(|bias| bias as f32) }, costs)
}

/// Steps one output's weights on all threads and adds their new `margins`. Returns their new penalty.
fn step_weights<B: Block>(
    rule: Rule,
    bands: &[&[B]],
    slopes: &[f32],
    weights: &mut [[f64; WIDTH]],
    margins: &mut [f64],
) -> f64 {
    let size = part_size(bands.len(), WIDTH * slopes.len());
    let parts = bands.par_chunks(size).zip(weights.par_chunks_mut(size));
    let parts: Vec<_> = parts
        .map(|(bands, weights)| vectorized!(simd => step_part(simd, rule, bands, slopes, weights)))
        .collect();
    for (part, _) in &parts {
        add_scaled(margins, B::UNIT, &part[..margins.len()]);
    }
    parts.iter().map(|(_, penalty)| penalty).sum()
}

#[inline(always)]
fn step_part<S: Simd, B: Block>(
    simd: S,
    rule: Rule,
    bands: &[&[B]],
    slopes: &[f32],
    weights: &mut [[f64; WIDTH]],
) -> (Aligned, f64) {
    let mut margins = Aligned::filled(slopes.len(), 0.0);
    let (mut previous, mut stepped, mut penalties) = (bands[0], [0.0; WIDTH], [0.0; WIDTH]);
    for (&band, weights) in bands.iter().zip(weights) {
        let gradient = add_and_look_ahead(simd, [previous, band], stepped, &mut margins, slopes);
        for at in 0..WIDTH {
            weights[at] -= rule.step(B::UNIT * f64::from(gradient[at]) + rule.penalty.slope(weights[at]));
            penalties[at] += rule.penalty.of(weights[at]);
            stepped[at] = weights[at] as f32;
        }
        previous = band;
    }
    add_and_look_ahead(simd, [previous; 2], stepped, &mut margins, slopes);
    (margins, penalties.iter().sum())
}

#[derive(Clone, Copy)]
struct Rule {
    rate: f64,
    per_row: f64,
    penalty: Penalty,
}

impl Rule {
    /// The step for a slope that is summed over the rows.
    #[inline(always)]
    fn step(self, slope: f64) -> f64 {
        self.rate * (slope * self.per_row).clamp(-1.0, 1.0)
    }
}

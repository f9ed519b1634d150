//! AdamW (Loshchilov and Hutter, 2019), and Muon (Jordan and others, 2024) for the matrices of hidden layers, which
//! then need about a third of the steps. For the gradient g at step t:
//!
//! ```text
//! AdamW   m ← β₁·m + (1 − β₁)·g,  v ← β₂·v + (1 − β₂)·g²,  u = (m / (1 − β₁ᵗ)) / (√(v / (1 − β₂ᵗ)) + ε)
//! Muon    m ← β₁·m + g,  u = the orthogonal matrix nearest to β₁·m + g, scaled to the size of AdamW's
//! both    w ← w·(1 − rate·decay) − rate·u
//! ```

use ndarray::Array2;
use ocellus_artifact::Floats;
use ocellus_math::{add_scaled, dot, product, vectorized};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::parameters::Parameters;
use crate::weights::{Block, Kind};

const BETAS: [f32; 2] = [0.9, 0.99];
const EPSILON: f32 = 1e-8;
/// The root mean square of Muon's update.
const MUON_SIZE: f32 = 0.3;
/// A longer gradient is shortened to this.
const MOST_NORM: f32 = 5.0;
/// The average covers about the last tenth of the steps so far.
const FORGETTING: f32 = 10.0;

/// All that changes in training, and so all that is needed to resume it.
#[derive(Serialize, Deserialize)]
pub struct Optimizer {
    pub steps: usize,
    pub weights: Floats,
    /// Steadier than the last weights, and so what a model keeps.
    pub average: Floats,
    moments: [Floats; 2],
}

/// The rate rises over the first twentieth of the steps, and falls over a little more than the last half.
#[derive(Clone, Copy)]
pub struct Schedule {
    pub steps: usize,
    pub rate: f32,
    pub decay: f32,
}

impl Optimizer {
    pub fn new(weights: Vec<f32>) -> Self {
        let moments = [(); 2].map(|()| Floats(vec![0.0; weights.len()]));
        Self { steps: 0, average: Floats(weights.clone()), weights: Floats(weights), moments }
    }

    /// A gradient that is not finite changes nothing.
    pub fn step(&mut self, parameters: &Parameters, mut gradient: Vec<f32>, schedule: Schedule) {
        ocellus_core::check_interrupt();
        self.steps += 1;
        let norm = dot(&gradient, &gradient).sqrt();
        if !norm.is_finite() {
            return;
        }
        // The small term keeps the moments of an unused weight clear of subnormal numbers, which are slow.
        gradient.iter_mut().for_each(|value| *value = *value * (MOST_NORM / norm.max(MOST_NORM)) + 1e-15);
        let (rate, share) =
            (schedule.rate_at(self.steps), FORGETTING / (FORGETTING - 1.0 + self.steps as f32));
        let [Floats(means), Floats(squares)] = &mut self.moments;
        let lists = [&mut gradient, means, squares, &mut self.weights.0, &mut self.average.0]
            .map(|list| parameters.split(list));
        let [gradients, means, squares, weights, averages] = lists;
        let blocks = (parameters.blocks(), gradients, means, squares, weights, averages)
            .into_par_iter()
            .with_max_len(1);
        blocks.for_each(|(block, update, means, squares, weights, average)| {
            let split = if block.kind == Kind::Hidden { block.weights().len() } else { 0 };
            muon(block, &mut update[..split], &mut means[..split]);
            adam(&mut update[split..], &mut means[split..], &mut squares[split..], self.steps);
            add_scaled(
                &mut update[..block.weights().len()],
                schedule.decay,
                &weights[..block.weights().len()],
            );
            add_scaled(weights, -rate, update);
            average
                .iter_mut()
                .zip(weights)
                .for_each(|(average, weight)| *average += share * (*weight - *average));
        });
    }
}

impl Schedule {
    pub(crate) fn rate_at(self, step: usize) -> f32 {
        let done = step as f32 / self.steps as f32;
        self.rate * (20.0 * done).min(1.0) * ((1.05 - done) / 0.6).min(1.0)
    }
}

/// Turns a gradient into its update.
fn adam(gradient: &mut [f32], means: &mut [f32], squares: &mut [f32], step: usize) {
    let [first, second] = BETAS.map(|beta| (1.0 - beta.powi(step as i32)).recip());
    vectorized!(_ => for ((g, m), v) in gradient.iter_mut().zip(means).zip(squares) {
        (*m, *v) = (BETAS[0] * *m + (1.0 - BETAS[0]) * *g, BETAS[1] * *v + (1.0 - BETAS[1]) * *g * *g);
        *g = first * *m / ((second * *v).sqrt() + EPSILON);
    });
}

/// The same, by five Newton-Schulz iterations, which bring every singular value near 1.
fn muon(block: &Block, gradient: &mut [f32], means: &mut [f32]) {
    const TERMS: [f32; 3] = [3.4445, -4.775, 2.0315];
    if gradient.is_empty() {
        return;
    }
    for (g, m) in gradient.iter_mut().zip(means) {
        *m = BETAS[0] * *m + *g;
        *g += BETAS[0] * *m;
    }
    let start =
        Array2::from_shape_vec((block.outputs, block.terms), gradient.to_vec()).expect("a whole matrix");
    let mut x = start / (dot(gradient, gradient).sqrt() + EPSILON);
    for _ in 0..5 {
        let is_wide = block.outputs <= block.terms;
        let gram = if is_wide { product(x.view(), x.t()) } else { product(x.t(), x.view()) };
        let factor = product(gram.view(), gram.view()) * TERMS[2] + gram * TERMS[1];
        x = if is_wide { product(factor.view(), x.view()) } else { product(x.view(), factor.view()) }
            + x * TERMS[0];
    }
    let size = MUON_SIZE * (block.outputs.max(block.terms) as f32).sqrt();
    gradient.iter_mut().zip(x.iter()).for_each(|(g, x)| *g = size * x);
}

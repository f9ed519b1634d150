//! Linear maps along one axis of a picture, in which each output draws on a short run of inputs.

use std::collections::BTreeMap;

use ndarray::{Array2, ArrayView2};
use serde::{Deserialize, Serialize};

use crate::planar::{Edge, flat};
use crate::vector::add_scaled;

/// A banded matrix: for each output, its first input and the weights from there on.
#[derive(Serialize, Deserialize)]
pub struct Band(Vec<(usize, Vec<f32>)>);

impl Band {
    /// Convolution with `kernel` at the same size, with zeros beyond the ends, centred as SciPy does it.
    pub fn convolution(kernel: &[f32], size: usize) -> Self {
        Self::from_terms(size, |output| {
            let inputs = (0..=output + (kernel.len() - 1) / 2).rev();
            inputs.zip(kernel.iter().map(|&weight| f64::from(weight))).filter(|&(input, _)| input < size)
        })
    }

    /// Resampling by the cubic spline through the samples, mirrored at the ends. The first and last
    /// outputs lie on the first and last inputs.
    pub fn spline_zoom(inputs: usize, outputs: usize) -> Self {
        let spacing = (inputs - 1) as f64 / (outputs - 1).max(1) as f64;
        Self::from_terms(outputs, |output| {
            let position = output as f64 * spacing;
            let near = position as isize - SPLINE_REACH..=position as isize + SPLINE_REACH;
            near.map(move |input| {
                (Edge::Mirror.inside(input, inputs), cardinal_spline(position - input as f64))
            })
        })
    }

    /// This map followed by `next`.
    pub fn then(&self, next: &Self) -> Self {
        Self::from_terms(next.outputs(), |output| {
            next.terms(output).flat_map(|(middle, outer)| {
                self.terms(middle).map(move |(input, inner)| (input, outer * inner))
            })
        })
    }

    pub fn outputs(&self) -> usize {
        self.0.len()
    }

    /// Applies `down` to each column of a plane in standard layout, and `across` to each row.
    pub fn apply(down: &Self, across: &Self, plane: ArrayView2<f32>) -> Array2<f32> {
        let values = flat(&plane);
        let mut result = Vec::with_capacity(down.outputs() * across.outputs());
        let mut mixed = vec![0.0; plane.ncols()];
        for (first, weights) in &down.0 {
            mixed.fill(0.0);
            for (row, weight) in values.chunks_exact(plane.ncols()).skip(*first).zip(weights) {
                add_scaled(&mut mixed, row, *weight);
            }
            result.extend(across.0.iter().map(|(first, weights)| {
                weights.iter().zip(&mixed[*first..]).map(|(weight, value)| weight * value).sum::<f32>()
            }));
        }
        Array2::from_shape_vec((down.outputs(), across.outputs()), result).expect("sized above")
    }

    fn terms(&self, output: usize) -> impl Iterator<Item = (usize, f64)> {
        let (first, weights) = &self.0[output];
        (*first..).zip(weights.iter().map(|&weight| f64::from(weight)))
    }

    /// Each output's terms must cover a run of inputs without a gap; those of one input are added up.
    fn from_terms<I: Iterator<Item = (usize, f64)>>(outputs: usize, terms: impl Fn(usize) -> I) -> Self {
        let run = |output| {
            let mut weights = BTreeMap::<usize, f64>::new();
            terms(output).for_each(|(input, weight)| *weights.entry(input).or_default() += weight);
            let first = weights.keys().next().copied().unwrap_or(0);
            (first, weights.into_values().map(|weight| weight as f32).collect())
        };
        Self((0..outputs).map(run).collect())
    }
}

/// Beyond this many samples, the spline's weights are below 1e-9.
const SPLINE_REACH: isize = 17;

/// The cubic spline that is 1 at 0 and 0 at every other integer (Unser, Aldroubi and Eden, 1993).
fn cardinal_spline(offset: f64) -> f64 {
    let basis = |t: f64| ((2.0 - t.abs()).max(0.0).powi(3) - 4.0 * (1.0 - t.abs()).max(0.0).powi(3)) / 6.0;
    let coefficient = |knot: i32| 3f64.sqrt() * (3f64.sqrt() - 2.0).powi(knot.abs());
    let floor = offset.floor() as i32;
    (floor - 1..=floor + 2).map(|knot| coefficient(knot) * basis(offset - f64::from(knot))).sum()
}

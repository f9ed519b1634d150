//! Squared distances between many rows, as |x|² + |z|² − 2·x·z.
//!
//! Each row is centred and rounded to 16-bit integers on a grid of its own, which x86 multiplies at twice
//! the rate of `f32`. The products are exact, so these are true distances between the rounded rows. They
//! differ from those between the given rows by about 2e-5 · |x − z| · |x − centre|, at any length.

use ndarray::Array2;

use crate::vector::ROUNDER;
use crate::{Panels, dot, row_slices, vectorized};

/// Vectors that are laid out for rows to be measured against.
pub struct SquaredDistances {
    panels: Panels,
    centre: Vec<f32>,
    steps: Vec<f32>,
    norms: Vec<f32>,
}

/// Rows that are ready to be measured against any vectors with the same centre.
pub struct RoundedRows {
    pairs: Array2<f32>,
    roundings: Vec<Rounding>,
}

/// What turns a rounded row's integers back into lengths.
struct Rounding {
    step: f32,
    /// The squared norm after rounding.
    norm: f32,
}

impl SquaredDistances {
    /// Any point amid the data, such as its mean, will do for `centre`.
    pub fn new(vectors: &[&[f32]], centre: &[f32]) -> Self {
        let (panels, roundings) =
            Panels::gather(vectors, centre.len().div_ceil(2), |vector, pairs| round(vector, centre, pairs));
        let (steps, norms) = roundings.into_iter().map(|Rounding { step, norm }| (step, norm)).unzip();
        Self { panels, centre: centre.to_vec(), steps, norms }
    }

    pub fn round(&self, rows: &[&[f32]]) -> RoundedRows {
        let mut pairs = Array2::zeros((rows.len(), self.centre.len().div_ceil(2)));
        let lines = pairs.outer_iter_mut().filter_map(|line| line.into_slice());
        let roundings = rows.iter().zip(lines).map(|(row, line)| round(row, &self.centre, line)).collect();
        RoundedRows { pairs, roundings }
    }

    /// Sets `results[i][j]`, which starts at zero, to the squared distance from row `i` to vector `j`, on
    /// the calling thread. It depends on no other row or vector, and equal ones are exactly 0 apart.
    pub fn measure(&self, rows: &RoundedRows, results: &mut [&mut [f32]]) {
        /// A distance below this share of the norms is what `f32` lost in the subtraction.
        const NOISE: f32 = 5e-7;

        self.panels.add_paired_dots(&row_slices(rows.pairs.view()), results);
        vectorized!(_ => for (results, row) in results.iter_mut().zip(&rows.roundings) {
            for ((result, step), norm) in results.iter_mut().zip(&self.steps).zip(&self.norms) {
                let distance = (row.norm + norm) - 2.0 * (row.step * step * *result);
                *result = if distance < NOISE * (row.norm + norm) { 0.0 } else { distance };
            }
        });
    }
}

/// Writes `row − centre` to `pairs`, as two `i16` in each element.
fn round(row: &[f32], centre: &[f32], pairs: &mut [f32]) -> Rounding {
    /// Below √2³¹, so that by Cauchy and Schwarz no dot product, nor any part of one, overflows.
    const MOST_NORM: f32 = 46_000.0;

    assert_eq!(row.len(), centre.len());
    let mut centred = row.to_vec();
    let integers: &mut [i16] = bytemuck::cast_slice_mut(pairs);
    vectorized!(_ => {
        centred.iter_mut().zip(centre).for_each(|(value, centre)| *value -= centre);
        let peak = f32::from_bits(centred.iter().fold(0, |peak, value| peak.max(value.abs().to_bits())));
        // Rounding can lengthen each element by a half.
        let room = MOST_NORM - 0.5 * (row.len() as f32).sqrt();
        let step = (dot(&centred, &centred).sqrt() / room).max(peak / f32::from(i16::MAX)).max(1e-30);
        let per_step = step.recip();
        for (integer, value) in integers.iter_mut().zip(&centred) {
            *integer = (value * per_step + ROUNDER).to_bits() as i16;
        }
        let squares = integers.iter().fold(0_i32, |sum, &integer| sum.wrapping_add(i32::from(integer).pow(2)));
        Rounding { step, norm: step * step * squares as f32 }
    })
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;

    use super::*;

    fn distances(row: &[f32], vectors: &[&[f32]], centre: f32) -> Vec<f32> {
        let mut results = vec![0.0; vectors.len()];
        let vectors = SquaredDistances::new(vectors, &vec![centre; row.len()]);
        vectors.measure(&vectors.round(&[row]), &mut [&mut results]);
        results
    }

    proptest! {
        #[test]
        fn distances_are_close_at_any_scale_and_offset(
            pairs in vec((-1.0..1.0_f32, -1.0..1.0_f32), 1..2500),
            power in -6..6,
            offset in -1000.0..1000.0_f32,
        ) {
            let scale = 10.0_f32.powi(power);
            let centre = offset * scale;
            let (x, z): (Vec<_>, Vec<_>) = pairs.iter().map(|(x, z)| (centre + x * scale, centre + z * scale)).unzip();
            let exact: f64 = x.iter().zip(&z).map(|(x, z)| f64::from(x - z).powi(2)).sum();
            let norms: f64 = x.iter().chain(&z).map(|value| f64::from(value - centre).powi(2)).sum();

            let found = distances(&x, &[&z, &x], centre);
            prop_assert!((f64::from(found[0]) - exact).abs() <= 1.5e-4 * norms);
            prop_assert_eq!(found[1], 0.0);
        }
    }

    #[test]
    fn spikes_opposites_and_the_centre_do_not_overflow() {
        let found = distances(&[-3.0, -3.0, 0.0], &[&[3.0, 3.0, 0.0], &[0.0, 0.0, -5.0], &[0.0; 3]], 0.0);
        for (found, exact) in found.into_iter().zip([72.0, 43.0, 18.0]) {
            assert!((found / exact - 1.0).abs() < 1e-4, "{found} is not {exact}");
        }
    }
}

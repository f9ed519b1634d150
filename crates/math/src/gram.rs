//! Sums of outer products of short rows, and powers of the symmetric matrices that they make.

use fearless_simd::f32x16;
use fearless_simd::prelude::*;

use crate::{Aligned, add_scaled, dot, vectorized};

const LANES: usize = Aligned::LANES;
/// [`Gram::power`] is accurate for eigenvalues down to about 2 to the minus this, of the greatest.
const SQUARINGS: i32 = 14;

/// `Σ x xᵀ` over rows `x`: a small symmetric matrix with no negative eigenvalue.
pub struct Gram {
    /// By rows. Only the upper triangle is kept up to date.
    sums: Aligned,
    width: usize,
}

impl Gram {
    /// The sum of no rows. The width must be a multiple of [`Aligned::LANES`]: pad rows with zeros.
    pub fn new(width: usize) -> Self {
        assert!(width.is_multiple_of(LANES));
        Self { sums: Aligned::filled(width * width, 0.0), width }
    }

    /// Adds the rows that lie end to end in `rows`, on the calling thread.
    pub fn add(&mut self, rows: &[f32]) {
        vectorized!(simd => self.add_with(simd, rows));
    }

    /// The matrix, by rows, with each eigenvalue raised to an `exponent` between 0 and 1, to within 5%.
    ///
    /// λᵖ is proportional to ∫ (1 - e^(-tλ)) t^(-p-1) dt. At t = 1, 2, 4, …, each 1 - (1 - λ)ᵗ is one squaring
    /// away from the last, so the sum takes far less than a decomposition. Tiny eigenvalues fade out linearly.
    pub fn power(mut self, exponent: f32) -> Vec<f32> {
        self.mirror();
        let mut result = vec![0.0; self.sums.len()];
        let bound = 4.0 * dot(&self.sums, &self.sums).sqrt();
        if bound < 1e-12 {
            return result;
        }
        let mut term = Aligned::filled(result.len(), 0.0);
        add_scaled(&mut term, bound.recip(), &self.sums);
        for (step, weight) in series(exponent).enumerate() {
            if step > 0 {
                self.sums.fill(0.0);
                self.add(&term);
                self.mirror();
                vectorized!(_ => for (value, square) in term.iter_mut().zip(&*self.sums) {
                    *value = 2.0 * *value - square;
                });
            }
            add_scaled(&mut result, weight * bound.powf(exponent), &term);
        }
        result
    }

    fn mirror(&mut self) {
        let (width, sums) = (self.width, &mut *self.sums);
        for row in LANES..width {
            let (above, line) = sums.split_at_mut(row * width);
            // Tiles on the diagonal are summed whole.
            for (value, earlier) in line[..row / LANES * LANES].iter_mut().zip(above.chunks_exact(width)) {
                *value = earlier[row];
            }
        }
    }

    #[inline(always)]
    fn add_with<S: Simd>(&mut self, simd: S, rows: &[f32]) {
        for left in (0..self.width).step_by(LANES) {
            for top in (0..left + LANES).step_by(LANES) {
                match S::f32s::LEN {
                    LANES => self.add_tiles::<S, 16>(simd, rows, top, left),
                    _ => self.add_tiles::<S, 4>(simd, rows, top, left),
                }
            }
        }
    }

    /// Adds to one square block, `HEIGHT` lines at a time, which is as many as the registers hold.
    #[inline(always)]
    fn add_tiles<S: Simd, const HEIGHT: usize>(&mut self, simd: S, rows: &[f32], top: usize, left: usize) {
        for top in (top..top + LANES).step_by(HEIGHT) {
            let mut tile = [f32x16::splat(simd, 0.0); HEIGHT];
            for row in rows.chunks_exact(self.width) {
                let (factors, values) =
                    (&row[top..][..HEIGHT], f32x16::from_slice(simd, &row[left..][..LANES]));
                for line in 0..HEIGHT {
                    tile[line] = values.mul_add(factors[line], tile[line]);
                }
            }
            for (line, sum) in tile.into_iter().enumerate() {
                let sums = &mut self.sums[(top + line) * self.width + left..][..LANES];
                (f32x16::from_slice(simd, sums) + sum).store_slice(sums);
            }
        }
    }
}

/// The weight of each term. The first and the last also stand for the geometric series beyond them.
fn series(exponent: f32) -> impl Iterator<Item = f32> {
    const EXACT_AT: f32 = 1.0 / 128.0;
    let ratio = 0.5f32.powf(exponent);
    let weight = move |step: i32| match step {
        0 => 1.0 / (1.0 - 0.5 / ratio),
        SQUARINGS => ratio.powi(step) / (1.0 - ratio),
        _ => ratio.powi(step),
    };
    let sum: f32 = (0..=SQUARINGS).map(|step| weight(step) * (1.0 - (1.0 - EXACT_AT).powi(1 << step))).sum();
    (0..=SQUARINGS).map(move |step| weight(step) * EXACT_AT.powf(exponent) / sum)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_power_keeps_the_eigenvectors_and_raises_the_eigenvalues() {
        const WIDTH: usize = 32;
        // The rows of a Hadamard matrix, scaled to a length of 1.
        let axis =
            |row: usize, at: usize| (-1f32).powi((row & at).count_ones() as i32) / (WIDTH as f32).sqrt();
        let eigenvalue = |row: usize| 7.0 * 0.83f32.powi(row as i32);
        let rows: Vec<_> = (0..WIDTH * WIDTH)
            .map(|at| axis(at / WIDTH, at % WIDTH) * eigenvalue(at / WIDTH).sqrt())
            .collect();
        for exponent in [0.1, 0.25, 0.5, 0.9] {
            let mut gram = Gram::new(WIDTH);
            rows.chunks(5 * WIDTH).for_each(|rows| gram.add(rows));
            let power = gram.power(exponent);
            for row in 0..WIDTH {
                let axis: Vec<_> = (0..WIDTH).map(|at| axis(row, at)).collect();
                for (line, entry) in power.chunks(WIDTH).zip(&axis) {
                    let ratio = dot(line, &axis) / entry / eigenvalue(row).powf(exponent);
                    assert!(
                        (ratio - 1.0).abs() < 0.05,
                        "{ratio} for eigenvalue {row} and exponent {exponent}"
                    );
                }
            }
        }
    }
}

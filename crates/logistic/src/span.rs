//! Few long rows, rewritten as short ones.
//!
//! Under an L2 penalty alone, the best weights are a combination of the centred rows X. With X·Xᵀ = L·Lᵀ,
//! the rows of L have the same dot products as those of X, so weights v for L give the same margins and the
//! same penalty as w = Xᵀ·L⁻ᵀ·v for X.

use faer::{Mat, Side};
use ndarray::{Array1, Array2, ArrayView2, Axis};
use ocellus_core::Result;
use ocellus_math::product;

use crate::linear::{Linear, backward, mean};
use crate::model::overflow;

pub struct Span<'a> {
    rows: ArrayView2<'a, f32>,
    mean: Array1<f32>,
    lower: Mat<f64>,
}

impl<'a> Span<'a> {
    /// Whether the rows' dot products cost less than they save.
    pub fn pays(rows: ArrayView2<f32>) -> bool {
        rows.nrows() < rows.ncols() && rows.nrows() <= 4096
    }

    pub fn new(rows: ArrayView2<'a, f32>) -> Result<Self> {
        /// Features are centred this many at a time, which bounds the copy.
        const FEATURES: usize = 2048;
        let mean = mean(rows);
        let mut gram = Mat::<f64>::zeros(rows.nrows(), rows.nrows());
        for (block, mean) in
            rows.axis_chunks_iter(Axis(1), FEATURES).zip(mean.axis_chunks_iter(Axis(0), FEATURES))
        {
            let centred = &block - &mean;
            for (column, dots) in product(centred.view(), centred.t()).outer_iter().enumerate() {
                gram.col_as_slice_mut(column)
                    .iter_mut()
                    .zip(dots)
                    .for_each(|(sum, &dot)| *sum += f64::from(dot));
            }
        }
        // Centring, duplicates and rounding all make the matrix singular; the least jitter that works is used.
        let lower = [1e-6, 1e-5, 1e-4, 1e-3].into_iter().find_map(|jitter| {
            (0..rows.nrows()).for_each(|row| gram[(row, row)] = gram[(row, row)] * (1.0 + jitter) + 1e-30);
            Some(gram.llt(Side::Lower).ok()?.L().to_owned())
        });
        Ok(Self { rows, mean, lower: lower.ok_or_else(overflow)? })
    }

    /// The short rows.
    pub fn coordinates(&self) -> Array2<f32> {
        Array2::from_shape_fn(self.lower.shape(), |at| self.lower[at] as f32)
    }

    /// The function of the long rows that equals one of the short rows.
    pub fn expand(&self, short: Linear) -> Linear {
        let (outputs, rows) = short.weights.dim();
        let mut shares = Mat::from_fn(rows, outputs, |row, output| f64::from(short.weights[[output, row]]));
        self.lower.transpose().solve_upper_triangular_in_place(&mut shares);
        // Shares that sum to zero give the same combination of the rows as of the centred rows.
        let mut shares = Array2::from_shape_fn((outputs, rows), |(output, row)| shares[(row, output)]);
        shares -= &(shares.sum_axis(Axis(1)) / rows as f64).insert_axis(Axis(1));
        let weights = backward(shares.mapv(|share| share as f32).view(), self.rows);
        Linear { bias: short.bias - weights.dot(&self.mean), weights }
    }
}

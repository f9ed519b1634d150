//! The two products with the table of rows. The outputs are few, so both are bound by memory.

use ndarray::{Array1, Array2, ArrayView2, Axis};
use ocellus_math::{add_combination, dots, product, row_slices};
use rayon::prelude::*;

/// Work is split into at most this many parts, whatever the number of threads.
const MOST_PARTS: usize = 16;
/// A smaller part would not repay waking a thread.
const LEAST_VALUES: usize = 1 << 17;

/// A linear function of the rows, for each output.
#[derive(Clone)]
pub struct Linear {
    /// By output and feature.
    pub weights: Array2<f32>,
    pub bias: Array1<f32>,
}

/// `weights · rowsᵀ`, by output and row. A row's results do not depend on the other rows.
pub fn forward(weights: ArrayView2<f32>, rows: ArrayView2<f32>) -> Array2<f32> {
    if weights.nrows() != 1 {
        return product(rows, weights.t()).reversed_axes().as_standard_layout().into_owned();
    }
    let (rows, weights) = (rows.as_standard_layout(), weights.row(0).to_vec());
    let part = part_size(rows.nrows(), rows.ncols());
    let mut results = vec![0.0; rows.nrows()];
    let rows = row_slices(rows.view());
    let parts = results.par_chunks_mut(part).zip(rows.par_chunks(part));
    parts.for_each(|(results, rows)| dots(results, rows, &weights));
    Array1::from(results).insert_axis(Axis(0))
}

/// `factors · rows`, by output and feature.
pub fn backward(factors: ArrayView2<f32>, rows: ArrayView2<f32>) -> Array2<f32> {
    /// So many rows stay in the cache while each output takes its turn.
    const ROWS: usize = 8;
    let (shape, part) = ((factors.nrows(), rows.ncols()), part_size(rows.nrows(), rows.ncols()));
    let (factors, rows) = (row_slices(factors), row_slices(rows));
    let sum_part = |(index, rows): (usize, &[&[f32]])| {
        let mut sums = Array2::zeros(shape);
        for (rows, first) in rows.chunks(ROWS).zip((index * part..).step_by(ROWS)) {
            for (sums, factors) in sums.outer_iter_mut().filter_map(|sums| sums.into_slice()).zip(&factors) {
                add_combination(sums, &factors[first..][..rows.len()], rows);
            }
        }
        sums
    };
    let parts: Vec<_> = rows.par_chunks(part).enumerate().map(sum_part).collect();
    parts.into_iter().fold(Array2::zeros(shape), |total, part| total + part)
}

/// The mean row.
pub fn mean(rows: ArrayView2<f32>) -> Array1<f32> {
    let shares = Array2::from_elem((1, rows.nrows()), 1.0 / rows.nrows() as f32);
    backward(shares.view(), rows).remove_axis(Axis(0))
}

/// How many of `lines` lines of `length` values a thread takes at a time.
pub fn part_size(lines: usize, length: usize) -> usize {
    lines.div_ceil(MOST_PARTS).max(LEAST_VALUES / length.max(1)).max(1).next_multiple_of(8)
}

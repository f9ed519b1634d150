//! Matrix products.

use ndarray::linalg::general_mat_mul;
use ndarray::{Array2, ArrayView2, Axis};
use rayon::prelude::*;

/// Blocks have a fixed height, so that no result depends on the number of threads.
const BLOCK_ROWS: usize = 192;

/// `a · b` on all threads. Either may be a transposed view.
pub fn product(a: ArrayView2<f32>, b: ArrayView2<f32>) -> Array2<f32> {
    let mut result = Array2::zeros((a.nrows(), b.ncols()));
    let blocks = result.axis_chunks_iter_mut(Axis(0), BLOCK_ROWS).into_par_iter();
    blocks
        .zip(a.axis_chunks_iter(Axis(0), BLOCK_ROWS))
        .for_each(|(mut block, rows)| general_mat_mul(1.0, &rows, &b, 0.0, &mut block));
    result
}

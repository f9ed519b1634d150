//! Matrix decompositions, in `f64` and on one thread.

use faer::{Mat, Side};
use ndarray::{Array2, ArrayView2};
use ocellus_core::{LearningError, Result};

/// The eigenvalues of a symmetric matrix, the greatest first, and its eigenvectors as columns.
pub fn eigen(matrix: ArrayView2<f32>) -> Result<(Vec<f32>, Array2<f32>)> {
    let found = widen(matrix).self_adjoint_eigen(Side::Lower).map_err(|_| LearningError::NoDecomposition)?;
    let size = matrix.nrows();
    let values = (0..size).rev().map(|index| found.S()[index] as f32).collect();
    let entry = |(row, column): (usize, usize)| found.U()[(row, size - 1 - column)] as f32;
    Ok((values, Array2::from_shape_fn((size, size), entry)))
}

/// Orthonormal columns that span those of a matrix, which is no wider than it is tall.
pub fn orthonormal(matrix: ArrayView2<f32>) -> Array2<f32> {
    let basis = widen(matrix).qr().compute_thin_Q();
    Array2::from_shape_fn(matrix.dim(), |index| basis[index] as f32)
}

fn widen(matrix: ArrayView2<f32>) -> Mat<f64> {
    Mat::from_fn(matrix.nrows(), matrix.ncols(), |row, column| f64::from(matrix[(row, column)]))
}

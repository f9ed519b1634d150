//! Statistics of each column of a matrix in standard layout.

use ndarray::{ArrayView2, Axis};
use rayon::prelude::*;

/// Threads share out the columns, so each sum keeps its order.
const COLUMNS_PER_TASK: usize = 512;

pub fn minima(rows: ArrayView2<f32>) -> Vec<f32> {
    fold(rows, vec![f32::MAX; rows.ncols()], |least, value| *least = least.min(value))
}

pub fn maxima(rows: ArrayView2<f32>) -> Vec<f32> {
    fold(rows, vec![f32::MIN; rows.ncols()], |most, value| *most = most.max(value))
}

pub fn means(rows: ArrayView2<f32>) -> Vec<f32> {
    let sums = fold(rows, vec![0.0; rows.ncols()], |sum, value| *sum += f64::from(value));
    sums.iter().map(|sum| (sum / rows.nrows() as f64) as f32).collect()
}

/// The mean square distance from `means`.
pub fn variances(rows: ArrayView2<f32>, means: &[f32]) -> Vec<f64> {
    let start = means.iter().map(|&mean| (f64::from(mean), 0.0)).collect();
    let sums = fold(rows, start, |(mean, sum), value| *sum += (f64::from(value) - *mean).powi(2));
    sums.iter().map(|(_, sum)| sum / rows.nrows() as f64).collect()
}

fn fold<T: Send>(rows: ArrayView2<f32>, mut states: Vec<T>, add: impl Fn(&mut T, f32) + Sync) -> Vec<T> {
    let strips = rows.axis_chunks_iter(Axis(1), COLUMNS_PER_TASK).into_par_iter();
    strips.zip(states.par_chunks_mut(COLUMNS_PER_TASK)).for_each(|(strip, states)| {
        ocellus_math::vectorized!(_ => for row in strip.rows() {
            for (state, &value) in states.iter_mut().zip(row.as_slice().expect("rows have standard layout")) {
                add(state, value);
            }
        });
    });
    states
}

//! Matrix products.

use ndarray::{Array2, ArrayView2, Axis};
use rayon::prelude::*;

use crate::panels::{Panels, copy};

/// The terms of each sum that are packed at a time, which bounds the memory for copies.
const TERMS: usize = 4096;

/// `a · b` on all threads. Either may be a transposed view. An element depends on its row of `a` and its
/// column of `b` only: not on the other rows, the layouts or the number of threads.
pub fn product(a: ArrayView2<f32>, b: ArrayView2<f32>) -> Array2<f32> {
    assert_eq!(a.ncols(), b.nrows(), "the shapes of a product must match");
    let mut result = Array2::zeros((a.nrows(), b.ncols()));
    let batch = Panels::batch_size(a.nrows());
    for (a, b) in a.axis_chunks_iter(Axis(1), TERMS).zip(b.axis_chunks_iter(Axis(0), TERMS)) {
        let panels = Panels::new(b.t());
        let batches = result.axis_chunks_iter_mut(Axis(0), batch).into_par_iter();
        batches.zip(a.axis_chunks_iter(Axis(0), batch)).for_each(|(mut results, rows)| {
            let copied = (rows.ncols() > 1 && rows.strides()[1] != 1).then(|| with_contiguous_rows(rows));
            let rows = copied.as_ref().map_or(rows.view(), |copied| copied.view());
            let rows: Vec<_> = rows.outer_iter().filter_map(|row| row.to_slice()).collect();
            let mut results: Vec<_> = results.outer_iter_mut().filter_map(|row| row.into_slice()).collect();
            panels.add_dots(&rows, &mut results);
        });
    }
    result
}

fn with_contiguous_rows(rows: ArrayView2<f32>) -> Array2<f32> {
    let mut result = Array2::zeros(rows.dim());
    copy(rows, result.view_mut());
    result
}

#[cfg(test)]
mod tests {
    use ndarray::s;

    use super::*;

    #[test]
    fn a_product_is_right_for_any_shape_and_layout() {
        for (rows, terms, columns) in
            [(1, 1, 1), (200, 3, 70), (7, TERMS + 9, 18), (0, 2, 3), (3, 0, 2), (3, 2, 0)]
        {
            let whole = |(row, column): (usize, usize)| ((row * 5 + column * column) % 7) as f32 - 3.0;
            let (a, b) =
                (Array2::from_shape_fn((rows, terms), whole), Array2::from_shape_fn((terms, columns), whole));
            let expected = a.dot(&b);
            assert_eq!(product(a.view(), b.view()), expected);
            assert_eq!(product(b.t(), a.t()), expected.t());
            assert_eq!(product(a.slice(s![.., ..;-1]), b.slice(s![..;-1, ..])), expected);
        }
    }

    #[test]
    fn a_row_of_a_product_does_not_depend_on_its_batch() {
        let rows = Array2::from_shape_fn((50, 700), |(row, column)| ((row * 700 + column) as f32).sin());
        let all = product(rows.view(), rows.t());
        assert_eq!(product(rows.slice(s![13..14, ..]), rows.t()).row(0), all.row(13));
    }
}

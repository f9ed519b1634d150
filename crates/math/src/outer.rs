//! Aᵀ·B for tall A and B, which is the gradient of a linear layer's weights. Neither is transposed in memory.

use fearless_simd::prelude::*;
use ndarray::ArrayView2;

use crate::panels::{Product, TILE_ROWS, add_vector, shape, sums_of};
use crate::{Aligned, row_slices, vectorized};

/// The rows that are summed in registers.
const SPAN: usize = 128;

/// Adds the outer product of each row of `a` and its row of `b` to `sums`, which has a line for each column of `a`.
/// It uses the calling thread only.
pub fn add_outer_products(sums: &mut [f32], a: ArrayView2<f32>, b: ArrayView2<f32>) {
    assert!(a.nrows() == b.nrows() && sums.len() == a.ncols() * b.ncols());
    let (a, b) = (row_slices(a), row_slices(b));
    vectorized!(simd => match shape(simd) {
        (lanes, width) if width == 2 * lanes => add::<_, 2>(simd, sums, &a, &b),
        _ => add::<_, 4>(simd, sums, &a, &b),
    });
}

#[inline(always)]
fn add<S: Simd, const REGISTERS: usize>(simd: S, sums: &mut [f32], a: &[&[f32]], b: &[&[f32]]) {
    let (lanes, width) = (S::f32s::LEN, REGISTERS * S::f32s::LEN);
    let (mut panel, mut tiles) = (Aligned::filled(SPAN * width, 0.0), Vec::new());
    for (a, b) in a.chunks(SPAN).zip(b.chunks(SPAN)) {
        tiles.resize(a[0].len().div_ceil(TILE_ROWS) * a.len(), [0.0; TILE_ROWS]);
        for (term, row) in a.iter().enumerate() {
            let (whole, rest) = row.as_chunks::<TILE_ROWS>();
            whole.iter().enumerate().for_each(|(tile, values)| tiles[tile * a.len() + term] = *values);
            if !rest.is_empty() {
                tiles[whole.len() * a.len() + term][..rest.len()].copy_from_slice(rest);
            }
        }
        let columns = b[0].len();
        for first in (0..columns).step_by(width) {
            let count = width.min(columns - first);
            for (line, row) in panel.chunks_exact_mut(width).zip(b) {
                match count == width {
                    true => line.copy_from_slice(&row[first..][..width]),
                    false => line[..count].copy_from_slice(&row[first..]),
                }
            }
            for (tile, sums) in tiles.chunks(a.len()).zip(sums.chunks_mut(TILE_ROWS * columns)) {
                let products =
                    sums_of::<S, Product, REGISTERS>(simd, tile.len(), |row, term| tile[term][row], &panel);
                for (sums, products) in sums.chunks_exact_mut(columns).zip(products) {
                    for (sums, product) in sums[first..first + count].chunks_mut(lanes).zip(products) {
                        add_vector(simd, sums, product);
                    }
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use ndarray::Array2;

    use super::*;

    #[test]
    fn sums_are_exact_for_whole_numbers_at_every_ragged_edge() {
        for (rows, left, right) in [(1, 1, 1), (SPAN + 3, 7, 70), (2 * SPAN, 12, 64), (0, 2, 3)] {
            let table =
                |columns| Array2::from_shape_fn((rows, columns), |(a, b)| ((a * 5 + b * b) % 7) as f32 - 3.0);
            let (a, b, mut sums) = (table(left), table(right), vec![1.0; left * right]);
            add_outer_products(&mut sums, a.view(), b.view());
            assert_eq!(sums, Vec::from_iter(a.t().dot(&b) + 1.0));
        }
    }
}

use ndarray::{Array2, s};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

fn noise(shape: (usize, usize), seed: u32) -> Array2<f32> {
    let value = |(row, column): (usize, usize)| {
        let mixed = ((row * 4099 + column) as u32 ^ seed).wrapping_mul(0x9e37_79b9);
        ((mixed ^ mixed >> 15).wrapping_mul(0x85eb_ca6b) >> 16) as f32 / 32768.0 - 1.0
    };
    Array2::from_shape_fn(shape, value)
}

/// The product, which every kernel has to give to the bit.
fn product(rows: &Array2<f32>, matrix: &Array2<f32>) -> Array2<f32> {
    let (matrix, bias) = (Int8Matrix::new(matrix.view()), vec![0.0; matrix.nrows()]);
    let with = |kernel| Int8Panels::for_kernel(kernel, &matrix, &bias).apply(rows.view(), &|_| ());
    let best = with(Kernel::best());
    Kernel::available()
        .into_iter()
        .chain([kernels::EMULATED_VNNI])
        .for_each(|kernel| assert_eq!(with(kernel), best, "{}", kernel.name));
    best
}

/// As a share of what the lengths of the two rows allow.
fn worst_error(rows: &Array2<f32>, matrix: &Array2<f32>) -> f32 {
    let errors = product(rows, matrix) - rows.dot(&matrix.t());
    let length = |row: ndarray::ArrayView1<f32>| row.dot(&row).sqrt();
    let shares = errors
        .indexed_iter()
        .map(|((a, b), error)| error.abs() / length(rows.row(a)) / length(matrix.row(b)));
    shares.fold(0.0, f32::max)
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 48, rng_seed: RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn a_product_is_close_at_any_shape_and_scale(
        count in 1..15_usize, outputs in 8..140_usize, inputs in 1..400_usize, power in -8..8, seed: u32,
    ) {
        let rows = noise((count, inputs), seed) * 10.0_f32.powi(power);
        prop_assert!(worst_error(&rows, &noise((outputs, inputs), !seed)) < 0.015);
    }
}

#[test]
fn rows_that_line_up_with_the_weights_do_not_overflow() {
    // Single channels are flat after the transform, and flat rows are single channels.
    for matrix in
        [Array2::eye(256), Array2::ones((3, 256)), noise((40, 256), 1).signum(), noise((40, 256), 2)]
    {
        assert!(worst_error(&matrix, &matrix).max(worst_error(&-&matrix, &matrix)) < 0.02);
    }
}

#[test]
fn an_outlying_channel_leaves_the_others_their_precision() {
    let (mut rows, mut matrix) = (noise((12, 384), 1), noise((32, 384), 2));
    rows.column_mut(7).fill(300.0);
    matrix.column_mut(7).mapv_inplace(|weight| weight / 300.0);
    let exact = rows.dot(&matrix.t());
    assert!((product(&rows, &matrix) - &exact).pow2().sum() < 0.03_f32.powi(2) * exact.pow2().sum());
}

#[test]
fn a_result_depends_on_its_own_row_only() {
    let (mut rows, matrix) = (noise((20, 200), 1), noise((70, 200), 2));
    rows.row_mut(12).mapv_inplace(|value| value * 1e6);
    assert_eq!(
        product(&rows.slice(s![13..14, ..]).to_owned(), &matrix).row(0),
        product(&rows, &matrix).row(13)
    );
}

#[test]
fn zeros_give_the_bias_and_a_value_that_is_not_finite_shows() {
    let panels = Int8Panels::new(&Int8Matrix::new(noise((2, 200), 1).view()), &[3.0, -1.0]);
    let mut rows = Array2::zeros((2, 200));
    rows[[1, 150]] = f32::NAN;
    let results = panels.apply(rows.view(), &|_| ());
    assert_eq!(results.row(0).to_vec(), [3.0, -1.0]);
    assert!(results.row(1).iter().all(|value| value.is_nan()));
}

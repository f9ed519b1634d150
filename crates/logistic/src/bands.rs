//! The table as gradient descent reads it: in bands of a few features, each band with all rows in a run.

use ndarray::{Array2, ArrayView2, Axis};
use ocellus_math::simd::prelude::*;
use ocellus_math::{Aligned, row_slices, vectorized};
use rayon::prelude::*;

/// The features of a band.
pub const WIDTH: usize = 4;
/// The rows of a block.
pub const HEIGHT: usize = Aligned::LANES;

/// A piece of a band. What lies outside the table is zero.
pub trait Block: Copy + Default + Send + Sync {
    /// The value of a stored 1.
    const UNIT: f64;

    fn set(&mut self, row: usize, values: [f32; WIDTH]);

    /// For each feature, a vector of the rows from `first` on.
    fn load<S: Simd>(&self, simd: S, first: usize) -> [S::f32s; WIDTH];
}

/// Any values.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
pub struct Values([[f32; HEIGHT]; WIDTH]);

/// Values of the form k / 255, in a quarter of the space: a row's four are the bytes of one word.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
pub struct Pixels([i32; HEIGHT]);

/// A line of blocks for each band.
pub fn pack<B: Block>(rows: ArrayView2<f32>) -> Array2<B> {
    const BANDS: usize = 64;
    let mut bands = Array2::<B>::default((rows.ncols().div_ceil(WIDTH), rows.nrows().div_ceil(HEIGHT)));
    let parts = bands.axis_chunks_iter_mut(Axis(0), BANDS).into_par_iter();
    parts.zip(rows.axis_chunks_iter(Axis(1), BANDS * WIDTH)).for_each(|(mut bands, rows)| {
        let mut padded = [[0.0; WIDTH]; BANDS];
        for (at, row) in rows.outer_iter().filter_map(|row| row.to_slice()).enumerate() {
            padded.as_flattened_mut()[..row.len()].copy_from_slice(row);
            bands
                .column_mut(at / HEIGHT)
                .iter_mut()
                .zip(padded)
                .for_each(|(block, values)| block.set(at % HEIGHT, values));
        }
    });
    bands
}

/// Adds `band · weights` to `margins`, and returns `slopes · next`, both in stored units. Doing the two
/// at once keeps the processor busy with a band that is in the cache while the next one arrives.
#[inline(always)]
pub fn add_and_look_ahead<S: Simd, B: Block>(
    simd: S,
    [band, next]: [&[B]; 2],
    weights: [f32; WIDTH],
    margins: &mut [f32],
    slopes: &[f32],
) -> [f32; WIDTH] {
    let mut sums = [S::f32s::splat(simd, 0.0); WIDTH];
    let rows = margins.as_chunks_mut::<HEIGHT>().0.iter_mut().zip(slopes.as_chunks::<HEIGHT>().0);
    for ((block, next), (margins, slopes)) in band.iter().zip(next).zip(rows) {
        for first in (0..HEIGHT / S::f32s::LEN).map(|vector| vector * S::f32s::LEN) {
            let (values, next) = (block.load(simd, first), next.load(simd, first));
            let margins = &mut margins[first..][..S::f32s::LEN];
            let slope = S::f32s::from_slice(simd, &slopes[first..][..S::f32s::LEN]);
            let mut margin = S::f32s::from_slice(simd, margins);
            for feature in 0..WIDTH {
                margin = values[feature].mul_add(weights[feature], margin);
                sums[feature] = next[feature].mul_add(slope, sums[feature]);
            }
            margin.store_slice(margins);
        }
    }
    [sums[0].reduce_sum(), sums[1].reduce_sum(), sums[2].reduce_sum(), sums[3].reduce_sum()]
}

impl Block for Values {
    const UNIT: f64 = 1.0;

    fn set(&mut self, row: usize, values: [f32; WIDTH]) {
        self.0.iter_mut().zip(values).for_each(|(feature, value)| feature[row] = value);
    }

    #[inline(always)]
    fn load<S: Simd>(&self, simd: S, first: usize) -> [S::f32s; WIDTH] {
        let mut vectors = [S::f32s::splat(simd, 0.0); WIDTH];
        for (vector, feature) in vectors.iter_mut().zip(&self.0) {
            *vector = S::f32s::from_slice(simd, &feature[first..][..S::f32s::LEN]);
        }
        vectors
    }
}

impl Pixels {
    pub fn can_hold(rows: ArrayView2<f32>) -> bool {
        let is_pixel = |value: f32| (f32::from(Self::byte(value)) - value * 255.0).abs() < 1e-4;
        row_slices(rows)
            .par_iter()
            .all(|row| vectorized!(_ => row.iter().fold(true, |all, &value| all & is_pixel(value))))
    }

    /// Adding 2²³ rounds to a whole number and leaves it in the lowest bits.
    #[inline(always)]
    fn byte(value: f32) -> u8 {
        (value * 255.0 + 8_388_608.0).to_bits() as u8
    }
}

impl Block for Pixels {
    const UNIT: f64 = 1.0 / 255.0;

    #[inline]
    fn set(&mut self, row: usize, values: [f32; WIDTH]) {
        self.0[row] = i32::from_le_bytes(values.map(Self::byte));
    }

    #[inline(always)]
    fn load<S: Simd>(&self, simd: S, first: usize) -> [S::f32s; WIDTH] {
        let words = S::i32s::from_slice(simd, &self.0[first..][..S::i32s::LEN]);
        [
            (words & 255).to_float(),
            ((words >> 8) & 255).to_float(),
            ((words >> 16) & 255).to_float(),
            ((words >> 24) & 255).to_float(),
        ]
    }
}

//! Gradients of a picture and sums over square cells, sixteen pixels of a row at a time.

use std::f32::consts::{FRAC_PI_2, PI};

use ndarray::Array3;
use ocellus_math::simd::{f32x16, prelude::*};

use crate::planar::{LANES, flat};

/// Central differences; in colour, those of the channel that changes most at each pixel.
pub struct Gradient<S: Simd> {
    pub across: f32x16<S>,
    pub down: f32x16<S>,
    pub magnitude: f32x16<S>,
}

impl<S: Simd> Gradient<S> {
    /// The gradients from pixel `x` of row `y` on, in planes that have a margin of one pixel.
    #[inline(always)]
    pub fn at(simd: S, planes: Planes, y: usize, x: usize) -> Self {
        let zero = f32x16::splat(simd, 0.0);
        let (mut across, mut down, mut square) = (zero, zero, zero);
        for channel in 0..planes.channels {
            let dx = planes.load(simd, channel, y + 1, x + 2) - planes.load(simd, channel, y + 1, x);
            let dy = planes.load(simd, channel, y + 2, x + 1) - planes.load(simd, channel, y, x + 1);
            let next = dx.mul_add(dx, dy * dy);
            let stronger = next.simd_gt(square);
            (across, down, square) =
                (stronger.select(dx, across), stronger.select(dy, down), next.max(square));
        }
        Self { across, down, magnitude: square.sqrt() }
    }

    /// From 0 to 2π, to within 2e-5, by the polynomial of Hastings (1955).
    #[inline(always)]
    pub fn angle(&self) -> f32x16<S> {
        let (x, y) = (self.across.abs(), self.down.abs());
        let slope = x.min(y) / x.max(y).max(f32::MIN_POSITIVE);
        let square = slope * slope;
        let series = square.mul_add(0.020_835_1, -0.085_133).mul_add(square, 0.180_141);
        let in_octant = slope * series.mul_add(square, -0.330_299_5).mul_add(square, 0.999_866);
        let in_quadrant = y.simd_gt(x).select(FRAC_PI_2 - in_octant, in_octant);
        let in_half = self.across.simd_lt(0.0).select(PI - in_quadrant, in_quadrant);
        self.down.simd_lt(0.0).select(2.0 * PI - in_half, in_half)
    }
}

/// What [`padded`](crate::planar::padded) gives, to load vectors from.
#[derive(Clone, Copy)]
pub struct Planes<'a> {
    values: &'a [f32],
    channels: usize,
    tall: usize,
    wide: usize,
}

impl<'a> Planes<'a> {
    pub fn new(planes: &'a Array3<f32>) -> Self {
        let (channels, tall, wide) = planes.dim();
        Self { values: flat(planes), channels, tall, wide }
    }

    #[inline(always)]
    pub fn load<S: Simd>(self, simd: S, channel: usize, y: usize, x: usize) -> f32x16<S> {
        f32x16::from_slice(simd, &self.values[(channel * self.tall + y) * self.wide + x..][..LANES])
    }
}

/// Sums `layers` quantities over cells of `side` x `side` pixels. `add(y, x, sums)` adds to each layer's sums
/// the pixels from `x` on in row `y`. Only once the rows of a cell are in are its columns summed.
#[inline(always)]
pub fn cell_sums<S: Simd>(
    simd: S,
    (layers, down, across): (usize, usize, usize),
    side: usize,
    add: impl Fn(usize, usize, &mut [f32x16<S>]),
) -> Array3<f32> {
    let width = (across * side).next_multiple_of(LANES);
    let mut cells = vec![0.0; layers * down * across];
    let mut columns = vec![0.0; layers * width];
    let mut sums = vec![f32x16::splat(simd, 0.0); layers];
    for cell_row in 0..down {
        for x in (0..width).step_by(LANES) {
            for y in cell_row * side..(cell_row + 1) * side {
                add(y, x, &mut sums);
            }
            for (layer, sum) in sums.iter_mut().enumerate() {
                sum.store_slice(&mut columns[layer * width + x..][..LANES]);
                *sum = f32x16::splat(simd, 0.0);
            }
        }
        for (layer, columns) in columns.chunks_exact(width).enumerate() {
            sum_runs(columns, side, &mut cells[(layer * down + cell_row) * across..][..across]);
        }
    }
    Array3::from_shape_vec((layers, down, across), cells).expect("sized above")
}

#[inline(always)]
fn sum_runs(values: &[f32], length: usize, sums: &mut [f32]) {
    /// With a length that it knows, the compiler sums many runs at once.
    #[inline(always)]
    fn of_length<const LENGTH: usize>(values: &[f32], sums: &mut [f32]) {
        for (sum, run) in sums.iter_mut().zip(values.as_chunks::<LENGTH>().0) {
            *sum = run.iter().sum();
        }
    }
    match length {
        1 => of_length::<1>(values, sums),
        2 => of_length::<2>(values, sums),
        4 => of_length::<4>(values, sums),
        8 => of_length::<8>(values, sums),
        _ => sums.iter_mut().zip(values.chunks_exact(length)).for_each(|(sum, run)| *sum = run.iter().sum()),
    }
}

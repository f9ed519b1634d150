//! A convolution of each channel by itself. The kernels have a row of all channels for each position in the window.

use ocellus_math::simd::f32x16;
use ocellus_math::simd::prelude::*;
use ocellus_math::vectorized;

use crate::grid::Grid;

/// The channels that are summed at once. Their number has to be a multiple of it.
pub const LANES: usize = 16;
/// So many neighbouring places share each load of a weight.
const RUN: usize = 4;

/// With zeros around it, and after it as many more places as a last run may read.
pub fn padded(grid: &Grid, side: usize) -> Grid {
    let (border, channels) = (side / 2, grid.channels());
    assert!(channels.is_multiple_of(LANES) && side % 2 == 1);
    let mut padded = Grid::zeros(grid.width + 2 * border + RUN, grid.height + 2 * border, channels);
    let length = padded.width * channels;
    let lines = padded.values_mut().chunks_mut(length).skip(border);
    for (padded, line) in lines.zip(grid.values().chunks(grid.width * channels)) {
        padded[border * channels..][..line.len()].copy_from_slice(line);
    }
    padded
}

pub fn convolve(padded: &Grid, kernels: &[f32], bias: &[f32]) -> Grid {
    let side = (kernels.len() / bias.len()).isqrt();
    let mut output = Grid::zeros(padded.width + 1 - side - RUN, padded.height + 1 - side, bias.len());
    vectorized!(simd => convolve_with(simd, padded, vectors(kernels), vectors(bias), side, &mut output));
    output
}

#[inline(always)]
fn convolve_with<S: Simd>(
    simd: S,
    padded: &Grid,
    kernels: &[[f32; LANES]],
    bias: &[[f32; LANES]],
    side: usize,
    output: &mut Grid,
) {
    let (input, groups, width) = (vectors(padded.values()), bias.len(), output.width);
    for (y, line) in output.values_mut().as_chunks_mut::<LANES>().0.chunks_mut(width * groups).enumerate() {
        for (run, x) in line.chunks_mut(RUN * groups).zip((0..).step_by(RUN)) {
            for (group, bias) in bias.iter().enumerate() {
                let mut sums = [f32x16::load_array_ref(simd, bias); RUN];
                for down in 0..side {
                    for across in 0..side {
                        let weight =
                            f32x16::load_array_ref(simd, &kernels[(down * side + across) * groups + group]);
                        let first = ((y + down) * padded.width + x + across) * groups + group;
                        let values = &input[first..=first + (RUN - 1) * groups];
                        for (place, sum) in sums.iter_mut().enumerate() {
                            *sum =
                                f32x16::load_array_ref(simd, &values[place * groups]).mul_add(weight, *sum);
                        }
                    }
                }
                for (place, sum) in sums.into_iter().enumerate() {
                    if let Some(result) = run.get_mut(place * groups + group) {
                        sum.store_array(result);
                    }
                }
            }
        }
    }
}

/// Adds the kernels' gradient, given the padded input and the output's gradient.
pub fn add_gradient(kernels: &mut [f32], padded: &Grid, output: &Grid) {
    vectorized!(simd => add_gradient_with(simd, kernels.as_chunks_mut().0, padded, output));
}

#[inline(always)]
fn add_gradient_with<S: Simd>(simd: S, kernels: &mut [[f32; LANES]], padded: &Grid, output: &Grid) {
    let (input, groups) = (vectors(padded.values()), output.channels() / LANES);
    let side = (kernels.len() / groups).isqrt();
    for (y, line) in vectors(output.values()).chunks(output.width * groups).enumerate() {
        for (down, kernels) in kernels.chunks_mut(side * groups).enumerate() {
            for group in 0..groups {
                for across in (0..side).step_by(RUN + 1) {
                    let mut sums = [f32x16::splat(simd, 0.0); RUN + 1];
                    for x in 0..output.width {
                        let gradient = f32x16::load_array_ref(simd, &line[x * groups + group]);
                        let first = ((y + down) * padded.width + x + across) * groups + group;
                        let values = &input[first..=first + RUN * groups];
                        for (step, sum) in sums.iter_mut().enumerate() {
                            *sum =
                                f32x16::load_array_ref(simd, &values[step * groups]).mul_add(gradient, *sum);
                        }
                    }
                    for (step, sum) in sums.into_iter().enumerate() {
                        if let Some(total) = kernels.get_mut((across + step) * groups + group) {
                            (f32x16::load_array_ref(simd, total) + sum).store_array(total);
                        }
                    }
                }
            }
        }
    }
}

#[inline(always)]
fn vectors(values: &[f32]) -> &[[f32; LANES]] {
    values.as_chunks().0
}

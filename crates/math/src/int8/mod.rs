//! Products of rows with a matrix, in 8 bits.
//!
//! y = x·Wᵀ = (x·S·H)·(W·S⁻¹·H)ᵀ, for a diagonal S and an orthogonal H. S moves range between the channels of x and
//! those of W (Xiao and others, "SmoothQuant", 2023). H is a Hadamard transform, which spreads an outlying channel over
//! 128 (Ashkboos and others, "QuaRot", 2024). Each row of either side is then rounded with a step of its own.
//!
//! The sums of the rounded values are exact, so every instruction set gives the same ones.

mod kernels;
mod rounding;
#[cfg(test)]
mod tests;

use fearless_simd::prelude::*;
use fearless_simd::{f32x16, i32x16};
use ndarray::{Array2, ArrayView2};

use self::kernels::{Kernel, TILE_ROWS, Tile};
use self::rounding::{ROTATED, RUN, Side, rotate, round};
use crate::{Aligned, dot, row_slices, vectorized};

/// A matrix in 8 bits, in a form that does not depend on the processor.
pub struct Int8Matrix {
    /// S: a factor for each input.
    pub smoothing: Vec<f32>,
    /// A step for each output.
    pub steps: Vec<f32>,
    /// For each output, an `i8` for each input. Their number is padded to a multiple of 128.
    pub values: Vec<u8>,
}

/// An [`Int8Matrix`] that is laid out for this processor's kernel.
pub struct Int8Panels {
    kernel: Kernel,
    panels: Vec<Aligned>,
    /// These are padded with zeros.
    smoothing: Vec<f32>,
    steps: Vec<f32>,
    bias: Vec<f32>,
    outputs: usize,
}

impl Int8Matrix {
    /// `matrix` has a row for each output, in standard layout.
    pub fn new(matrix: ArrayView2<f32>) -> Self {
        let (rows, smoothing) = (row_slices(matrix), smoothing(matrix));
        let depth = smoothing.len().next_multiple_of(ROTATED);
        // The transform lengthens both sides by √128.
        let mut factors: Vec<_> = smoothing.iter().map(|factor| (factor * ROTATED as f32).recip()).collect();
        factors.resize(depth, 0.0);
        let (mut values, mut steps, mut line) = (vec![0; rows.len() * depth], Vec::new(), vec![0.0; depth]);
        vectorized!(simd => for (row, values) in rows.iter().zip(values.chunks_mut(depth)) {
            line[..row.len()].copy_from_slice(row);
            rotate(simd, &mut line, &factors);
            steps.push(round(simd, &line, Side::Weights, 0, values));
        });
        Self { smoothing, steps, values }
    }

    /// The transform as a matrix, which is symmetric, and its own inverse but for a factor.
    pub fn hadamard() -> Array2<f32> {
        let mut matrix = Array2::eye(ROTATED);
        let values = matrix.as_slice_mut().expect("a new matrix is in standard layout");
        vectorized!(simd => rotate(simd, values, &vec![1.0; ROTATED * ROTATED]));
        matrix
    }

    /// The outputs and the inputs, if the parts agree on them.
    pub fn shape(&self) -> Option<(usize, usize)> {
        let (outputs, inputs) = (self.steps.len(), self.smoothing.len());
        (outputs.checked_mul(inputs.next_multiple_of(ROTATED)) == Some(self.values.len()))
            .then_some((outputs, inputs))
    }
}

/// The root of each column's length, where every row counts the same. It needs no sample of inputs.
fn smoothing(matrix: ArrayView2<f32>) -> Vec<f32> {
    let mut squares = vec![1e-12; matrix.ncols()];
    for row in row_slices(matrix) {
        let share = dot(row, row).max(1e-30).recip();
        squares.iter_mut().zip(row).for_each(|(sum, weight)| *sum += share * weight * weight);
    }
    squares.into_iter().map(|sum| sum.sqrt().sqrt()).collect()
}

impl Int8Panels {
    pub fn new(matrix: &Int8Matrix, bias: &[f32]) -> Self {
        Self::for_kernel(Kernel::best(), matrix, bias)
    }

    fn for_kernel(kernel: Kernel, matrix: &Int8Matrix, bias: &[f32]) -> Self {
        let (outputs, depth) = (matrix.steps.len(), matrix.smoothing.len().next_multiple_of(ROTATED));
        let padded = |values: &[f32], length: usize| [values, &vec![0.0; length - values.len()]].concat();
        let width = outputs.next_multiple_of(kernel.width);
        Self {
            kernel,
            panels: matrix.values.chunks(kernel.width * depth).map(|rows| kernel.pack(rows, depth)).collect(),
            smoothing: padded(&matrix.smoothing, depth),
            steps: padded(&matrix.steps, width),
            bias: padded(bias, width),
            outputs,
        }
    }

    /// `prepare(row)·Wᵀ + bias` for each of `rows`, on the calling thread. A result depends on its own row only.
    pub fn apply(&self, rows: ArrayView2<f32>, prepare: &dyn Fn(&mut [f32])) -> Array2<f32> {
        let mut results = vec![0.0; rows.nrows() * self.outputs];
        vectorized!(simd => {
            let (integers, steps) = self.round_rows(simd, rows, prepare);
            self.multiply(simd, bytemuck::cast_slice(&integers), &steps, &mut results);
        });
        Array2::from_shape_vec((rows.nrows(), self.outputs), results).expect("sized above")
    }

    /// Each row passes through `prepare`, the transform and the rounding while it is in the nearest cache.
    #[inline(always)]
    fn round_rows<S: Simd>(
        &self,
        simd: S,
        rows: ArrayView2<f32>,
        prepare: &dyn Fn(&mut [f32]),
    ) -> (Vec<i32>, Vec<f32>) {
        let depth = self.smoothing.len();
        let mut integers = vec![0; rows.nrows().next_multiple_of(TILE_ROWS) * depth / 4];
        let (mut line, mut steps) = (Aligned::filled(depth, 0.0), Vec::with_capacity(rows.nrows()));
        for (row, integers) in row_slices(rows).into_iter().zip(integers.chunks_mut(depth / 4)) {
            line[..row.len()].copy_from_slice(row);
            line[row.len()..].fill(0.0);
            prepare(&mut line[..row.len()]);
            rotate(simd, &mut line, &self.smoothing);
            steps.push(round(
                simd,
                &line,
                Side::Inputs,
                self.kernel.offset,
                bytemuck::cast_slice_mut(integers),
            ));
        }
        (integers, steps)
    }

    #[inline(always)]
    fn multiply<S: Simd>(&self, simd: S, integers: &[[i32; RUN / 4]], steps: &[f32], results: &mut [f32]) {
        let (width, runs) = (self.kernel.width, self.smoothing.len() / RUN);
        let mut sums = Aligned::filled(TILE_ROWS * width, 0.0);
        let sums: &mut [i32] = bytemuck::cast_slice_mut(&mut sums);
        for (panel, first) in self.panels.iter().zip((0..).step_by(width)) {
            let tiles = integers.chunks(TILE_ROWS * runs).zip(steps.chunks(TILE_ROWS));
            for ((rows, steps), results) in tiles.zip(results.chunks_mut(TILE_ROWS * self.outputs)) {
                self.kernel.multiply(Tile { rows, panel, sums });
                for column in (first..self.outputs.min(first + width)).step_by(16) {
                    let own_steps = f32x16::from_slice(simd, &self.steps[column..][..16]);
                    let bias = f32x16::from_slice(simd, &self.bias[column..][..16]);
                    for (row, &step) in steps.iter().enumerate() {
                        let sum = i32x16::from_slice(simd, &sums[row * width + column - first..][..16]);
                        let values = (sum.to_float::<f32x16<S>>() * step).mul_add(own_steps, bias);
                        let results = &mut results[row * self.outputs + column..];
                        match self.outputs - column {
                            16.. => values.store_slice(&mut results[..16]),
                            rest => results[..rest].copy_from_slice(&values.to_array()[..rest]),
                        }
                    }
                }
            }
        }
    }
}

/// The name of the instructions that multiply 8-bit values on this processor.
pub fn int8_instructions() -> &'static str {
    Kernel::best().name
}

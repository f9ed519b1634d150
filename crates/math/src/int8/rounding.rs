//! The Hadamard transform, and rounding to 8 bits such that short sums of products fit 16.
//!
//! Of each run of 32 values, those at 0 and 1 modulo 4 form one group, and those at 2 and 3 another. The steps keep
//! the product of two groups' norms below 2¹⁵, and by Cauchy and Schwarz their dot product too. After the transform
//! that costs less than half a bit, and it lets AVX2 add eight products for each one that it widens.
//!
//! Whatever adds across lanes has 16 of them on every processor, so that all add in the same order.

use std::ops::{Add, Sub};

use fearless_simd::prelude::*;
use fearless_simd::{f32x16, i16x32, i32x16};

use crate::vector::ROUNDER;

/// The values that one transform mixes.
pub const ROTATED: usize = 128;
pub const RUN: usize = 32;

#[derive(Clone, Copy, PartialEq)]
pub enum Side {
    Inputs,
    Weights,
}

/// Multiplies by `factors`, and then each 128 values by Hadamard's matrix of ±1.
#[inline(always)]
pub fn rotate<S: Simd>(simd: S, values: &mut [f32], factors: &[f32]) {
    for (values, factors) in values.as_chunks_mut::<16>().0.iter_mut().zip(factors.as_chunks::<16>().0) {
        let scaled = load(simd, values, 0) * load(simd, factors, 0);
        butterfly::<S, 8>(butterfly::<S, 4>(butterfly::<S, 2>(butterfly::<S, 1>(scaled))))
            .store_slice(values);
    }
    for values in values.as_chunks_mut::<ROTATED>().0 {
        for lane in (0..16).step_by(S::f32s::LEN) {
            let mut vectors = [S::f32s::splat(simd, 0.0); 8];
            for (at, vector) in vectors.iter_mut().enumerate() {
                *vector = S::f32s::from_slice(simd, &values[16 * at + lane..][..S::f32s::LEN]);
            }
            let vectors = butterflies(butterflies(butterflies(vectors)));
            for (at, vector) in vectors.into_iter().enumerate() {
                vector.store_slice(&mut values[16 * at + lane..][..S::f32s::LEN]);
            }
        }
    }
}

/// Writes each value as an `i8` plus `offset`, and returns the step.
#[inline(always)]
pub fn round<S: Simd>(simd: S, values: &[f32], side: Side, offset: u8, integers: &mut [u8]) -> f32 {
    let step = step(simd, values, side);
    let (per_step, rounder) = (f32x16::splat(simd, step.recip()), ROUNDER + f32::from(offset));
    for (values, integers) in values.as_chunks::<64>().0.iter().zip(integers.as_chunks_mut::<64>().0) {
        let mut words = [i32x16::splat(simd, 0); 4];
        for (at, word) in words.iter_mut().enumerate() {
            *word = load(simd, values, at).mul_add(per_step, rounder).bitcast();
        }
        let halves: [i16x32<S>; 2] = [words[0].narrow(words[1]), words[2].narrow(words[3])];
        halves[0].narrow(halves[1]).store_slice(bytemuck::cast_slice_mut(integers));
    }
    step
}

#[inline(always)]
fn step<S: Simd>(simd: S, values: &[f32], side: Side) -> f32 {
    let [mut peak, mut norm] = [f32x16::splat(simd, 0.0); 2];
    for run in values.as_chunks::<RUN>().0 {
        let (a, b) = (load(simd, run, 0), load(simd, run, 1));
        peak = peak.max(a.abs()).max(b.abs());
        if side == Side::Weights {
            // AVX2 saturates the sum of two neighbouring products, whose inputs reach 255.
            peak = peak.max((a + partner::<S, 1>(a)).abs()).max((b + partner::<S, 1>(b)).abs());
        }
        let squares = a.mul_add(a, b * b);
        let squares = squares + partner::<S, 8>(squares);
        let squares = squares + partner::<S, 4>(squares);
        norm = norm.max(squares + partner::<S, 1>(squares));
    }
    // Rounding can add 2 to a group's norm, and 172 · 190 is below 2¹⁵.
    let most_norm = if side == Side::Inputs { 170.0 } else { 188.0 };
    let step = (peak.reduce_max() / 127.0).max(norm.reduce_max().sqrt() / most_norm).max(1e-30);
    // A value that is not finite makes the transform's whole output so, and then the results.
    step + values.iter().step_by(ROTATED).map(|value| value * 0.0).sum::<f32>()
}

#[inline(always)]
fn load<S: Simd>(simd: S, values: &[f32], vector: usize) -> f32x16<S> {
    f32x16::from_slice(simd, &values[16 * vector..][..16])
}

/// Each lane gets the value of the lane whose number differs in the bit `BIT`.
#[inline(always)]
fn partner<S: Simd, const BIT: usize>(vector: f32x16<S>) -> f32x16<S> {
    let lanes = vector.to_array();
    let mut swapped = lanes;
    for lane in 0..16 {
        swapped[lane] = lanes[lane ^ BIT];
    }
    f32x16::load_array(vector.simd, swapped)
}

/// Each such pair of lanes becomes its sum and its difference.
#[inline(always)]
fn butterfly<S: Simd, const BIT: usize>(vector: f32x16<S>) -> f32x16<S> {
    let signs = f32x16::from_fn(vector.simd, |lane| if lane & BIT == 0 { 1.0 } else { -1.0 });
    vector.mul_add(signs, partner::<S, BIT>(vector))
}

/// The sums of neighbours, and then their differences. Three of these make the transform of eight.
#[inline(always)]
fn butterflies<V: Copy + Add<Output = V> + Sub<Output = V>>([a, b, c, d, e, f, g, h]: [V; 8]) -> [V; 8] {
    [a + b, c + d, e + f, g + h, a - b, c - d, e - f, g - h]
}

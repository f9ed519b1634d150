//! Operations on whole slices.

use std::ops::{Deref, DerefMut};

use fearless_simd::prelude::*;

use crate::vectorized;

/// Adding this rounds to a whole number and leaves it in the lowest bits.
pub(crate) const ROUNDER: f32 = 12_582_912.0;

/// Taylor's series of 2ˣ, highest power first.
pub(crate) const EXP2_SERIES: [f32; 7] =
    [1.540_353e-4, 1.333_355_8e-3, 9.618_129e-3, 5.550_411e-2, 0.240_226_5, std::f32::consts::LN_2, 1.0];

/// `Σ a·b`. The order of the sum depends on nothing but the length and the instruction set.
pub fn dot(a: &[f32], b: &[f32]) -> f32 {
    assert_eq!(a.len(), b.len());
    vectorized!(simd => dot_with(simd, a, b))
}

#[inline(always)]
fn dot_with<S: Simd>(simd: S, a: &[f32], b: &[f32]) -> f32 {
    let lanes = S::f32s::LEN;
    let load = |values: &[f32], at: usize| S::f32s::from_slice(simd, &values[at * lanes..][..lanes]);
    // Four sums hide the latency of the addition.
    let mut sums = [S::f32s::splat(simd, 0.0); 4];
    let (mut a, mut b) = (a.chunks_exact(4 * lanes), b.chunks_exact(4 * lanes));
    for (a, b) in a.by_ref().zip(&mut b) {
        for (at, sum) in sums.iter_mut().enumerate() {
            *sum = load(a, at).mul_add(load(b, at), *sum);
        }
    }
    let (mut a, mut b) = (a.remainder().chunks_exact(lanes), b.remainder().chunks_exact(lanes));
    for (a, b) in a.by_ref().zip(&mut b) {
        sums[0] = load(a, 0).mul_add(load(b, 0), sums[0]);
    }
    let rest: f32 = a.remainder().iter().zip(b.remainder()).map(|(a, b)| a * b).sum();
    ((sums[0] + sums[1]) + (sums[2] + sums[3])).reduce_sum() + rest
}

/// `sums += factor · values`, in single or double precision.
pub fn add_scaled<T>(sums: &mut [T], factor: T, values: &[f32])
where
    T: Copy + From<f32> + std::ops::Mul<Output = T> + std::ops::AddAssign,
{
    assert_eq!(sums.len(), values.len());
    vectorized!(_ => for (sum, &value) in sums.iter_mut().zip(values) {
        *sum += factor * T::from(value);
    });
}

/// `results = exp(factor · values)`, to a few parts in ten million. Results below 1e-20 are zero, so that
/// later products stay clear of subnormal numbers, which are slow.
pub fn exp_scaled(results: &mut [f32], factor: f32, values: &[f32]) {
    assert_eq!(results.len(), values.len());
    vectorized!(simd => exp_scaled_with(simd, results, factor, values));
}

#[inline(always)]
fn exp_scaled_with<S: Simd>(simd: S, results: &mut [f32], factor: f32, values: &[f32]) {
    let factor = factor * std::f32::consts::LOG2_E;
    let (mut results, mut values) =
        (results.chunks_exact_mut(S::f32s::LEN), values.chunks_exact(S::f32s::LEN));
    for (results, values) in results.by_ref().zip(&mut values) {
        exp2(simd, S::f32s::from_slice(simd, values) * factor).store_slice(results);
    }
    let (results, values) = (results.into_remainder(), values.remainder());
    if !values.is_empty() {
        let last = S::f32s::from_fn(simd, |lane| values.get(lane).copied().unwrap_or(0.0));
        results.copy_from_slice(&exp2(simd, last * factor).as_slice()[..values.len()]);
    }
}

#[inline(always)]
fn exp2<S: Simd>(simd: S, power: S::f32s) -> S::f32s {
    const LEAST_POWER: f32 = -66.5;

    let result = exp2_by(simd, power.max(LEAST_POWER).min(127.0), &EXP2_SERIES);
    power.simd_lt(LEAST_POWER).select(S::f32s::splat(simd, 0.0), result)
}

/// 2 to a `power` from -126 to 127, given the series of 2ˣ from -½ to ½.
#[inline(always)]
pub(crate) fn exp2_by<S: Simd>(simd: S, power: S::f32s, series: &[f32]) -> S::f32s {
    // The whole part lands in the lowest bits, with the exponent's bias.
    let rounded = power + (ROUNDER + 127.0);
    let fraction = power - (rounded - (ROUNDER + 127.0));
    polynomial(simd, fraction, series) * S::f32s::from_bits(rounded.to_bits() << 23)
}

/// The highest power's term comes first.
#[inline(always)]
pub(crate) fn polynomial<S: Simd>(simd: S, x: S::f32s, terms: &[f32]) -> S::f32s {
    let mut sum = S::f32s::splat(simd, terms[0]);
    for &term in &terms[1..] {
        sum = sum.mul_add(x, term);
    }
    sum
}

/// Values that start on a cache line, so that no vector load straddles two.
pub struct Aligned {
    buffer: Vec<f32>,
    start: usize,
}

impl Aligned {
    /// The values in a cache line, and in the widest vector.
    pub const LANES: usize = 16;

    pub fn filled(length: usize, value: f32) -> Self {
        let mut buffer = vec![value; length + Self::LANES];
        let start = buffer.as_ptr().addr().wrapping_neg() / size_of::<f32>() % Self::LANES;
        buffer.truncate(start + length);
        Self { buffer, start }
    }
}

impl Deref for Aligned {
    type Target = [f32];

    #[inline]
    fn deref(&self) -> &[f32] {
        &self.buffer[self.start..]
    }
}

impl DerefMut for Aligned {
    #[inline]
    fn deref_mut(&mut self) -> &mut [f32] {
        &mut self.buffer[self.start..]
    }
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #[test]
        fn dot_is_the_sum_of_products(pairs in vec((-9..9, -9..9), 0..200)) {
            let (a, b): (Vec<_>, Vec<_>) = pairs.iter().map(|&(a, b)| (a as f32, b as f32)).unzip();
            prop_assert_eq!(dot(&a, &b), pairs.iter().map(|(a, b)| a * b).sum::<i32>() as f32);
        }

        #[test]
        fn exp_agrees_with_the_standard_library(values in vec(-20.0..20.0_f32, 0..50)) {
            let mut results = values.clone();
            exp_scaled(&mut results, -2.0, &values);
            for (result, value) in results.iter().zip(values) {
                prop_assert!((result / (-2.0 * value).exp() - 1.0).abs() < 4e-7 * (1.0 + value.abs()));
            }
        }
    }

    #[test]
    fn exp_is_exactly_one_at_zero_and_exactly_zero_far_below() {
        let mut results = [9.0; 4];
        exp_scaled(&mut results, -1.0, &[0.0, 47.0, 1e30, f32::INFINITY]);
        assert_eq!(results, [1.0, 0.0, 0.0, 0.0]);
    }
}

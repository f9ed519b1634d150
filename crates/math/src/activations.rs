//! What networks apply to a row between their products. AVX2, AVX-512 and Arm give the same bits.

use fearless_simd::prelude::*;

use crate::vector::{EXP2_SERIES, exp2_by, polynomial};
use crate::vectorized;

/// `x·Φ(x)` for the normal distribution's Φ, to about a millionth.
pub fn gelu(values: &mut [f32]) {
    vectorized!(simd => gelu_with(simd, values));
}

#[inline(always)]
fn gelu_with<S: Simd>(simd: S, values: &mut [f32]) {
    let mut vectors = values.chunks_exact_mut(S::f32s::LEN);
    for values in vectors.by_ref() {
        gelu_of(simd, S::f32s::from_slice(simd, values)).store_slice(values);
    }
    let rest = vectors.into_remainder();
    if !rest.is_empty() {
        let last = S::f32s::from_fn(simd, |lane| rest.get(lane).copied().unwrap_or(0.0));
        rest.copy_from_slice(&gelu_of(simd, last).as_slice()[..rest.len()]);
    }
}

/// max(x, 0) − |x|·Φ(−|x|).
#[inline(always)]
fn gelu_of<S: Simd>(simd: S, x: S::f32s) -> S::f32s {
    /// log₂ Φ(−t) from 0 to 6, fitted for the least greatest error of the result.
    const TAIL: [f32; 6] =
        [-4.733_122_4e-4, 7.084_564e-3, -0.051_827_36, -0.459_992_5, -1.150_787_8, -1.000_037_6];

    let size = x.abs();
    let near = size.min(6.0);
    (-near).mul_add(exp2_by(simd, polynomial(simd, near, &TAIL), &EXP2_SERIES), (x + size) * 0.5)
}

/// To a mean of 0 and a variance of 1, with `epsilon` added to the variance.
pub fn normalize(values: &mut [f32], epsilon: f32) {
    vectorized!(_ => {
        let mean = mean_of(values, |value| value);
        let factor = (mean_of(values, |value| (value - mean) * (value - mean)) + epsilon).sqrt().recip();
        values.iter_mut().for_each(|value| *value = (*value - mean) * factor);
    });
}

#[inline(always)]
fn mean_of(values: &[f32], term: impl Fn(f32) -> f32) -> f32 {
    let ((vectors, rest), mut sums) = (values.as_chunks::<32>(), [0.0; 32]);
    for vector in vectors {
        sums.iter_mut().zip(vector).for_each(|(sum, &value)| *sum += term(value));
    }
    for half in [16, 8, 4, 2, 1] {
        (0..half).for_each(|lane| sums[lane] += sums[lane + half]);
    }
    (sums[0] + rest.iter().map(|&value| term(value)).sum::<f32>()) / values.len() as f32
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn gelu_is_that_of_scipy() {
        let mut values = [-1e9, -3.0, -1.0, -0.1, 0.0, 0.5, 2.0, 5.0, 1e9];
        gelu(&mut values);
        let exact = [
            0.0,
            -0.004_049_694,
            -0.158_655_25,
            -0.046_017_216,
            0.0,
            0.345_731_23,
            1.954_499_7,
            4.999_998_6,
            1e9,
        ];
        assert!(values.iter().zip(exact).all(|(value, exact)| (value - exact).abs() < 2e-6), "{values:?}");
    }

    #[test]
    fn normalizing_counts_the_values_after_the_last_whole_vector() {
        let mut values = [[1.0; 35], [5.0; 35]].concat();
        normalize(&mut values, 12.0);
        assert_eq!(values, [[-0.5; 35], [0.5; 35]].concat());
    }
}

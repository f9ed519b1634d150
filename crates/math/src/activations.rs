//! What networks apply to a row between their products. AVX2, AVX-512 and Arm give the same bits.

use fearless_simd::prelude::*;

use crate::vector::{EXP2_SERIES, exp2_by, polynomial};
use crate::vectorized;

/// Beyond this, the normal distribution has nothing left that `f32` would show.
const FAR: f32 = 6.0;

/// `x·Φ(x)` for the normal distribution's Φ, to about a millionth.
pub fn gelu(values: &mut [f32]) {
    vectorized!(simd => change(simd, values, None, #[inline(always)] |x, _| {
        // max(x, 0) − |x|·Φ(−|x|).
        let near = x.abs().min(FAR);
        (-near).mul_add(tail(simd, near), (x + x.abs()) * 0.5)
    }));
}

/// Multiplies each of the `gradients` by the slope of [`gelu`] at its input: Φ(x) + x·φ(x).
pub fn gelu_gradient(gradients: &mut [f32], inputs: &[f32]) {
    /// log₂ φ(t) = A·t² + B.
    const A: f32 = -0.5 * std::f32::consts::LOG2_E;
    const B: f32 = -1.325_748;

    vectorized!(simd => change(simd, gradients, Some(inputs), #[inline(always)] |gradient, x| {
        let near = x.abs().min(FAR);
        let density = exp2_by(simd, (near * near).mul_add(A, B), &EXP2_SERIES);
        let at_negative = (-near).mul_add(density, tail(simd, near));
        gradient * x.simd_lt(0.0).select(at_negative, -at_negative + 1.0)
    }));
}

/// Replaces each vector of `values` by a function of it and of the one at the same place in `others`.
#[inline(always)]
fn change<S: Simd>(
    simd: S,
    values: &mut [f32],
    others: Option<&[f32]>,
    function: impl Fn(S::f32s, S::f32s) -> S::f32s,
) {
    let (lanes, whole) = (S::f32s::LEN, values.len() - values.len() % S::f32s::LEN);
    let (vectors, rest) = values.split_at_mut(whole);
    for (index, values) in vectors.chunks_exact_mut(lanes).enumerate() {
        let other =
            S::f32s::from_slice(simd, others.map_or(&*values, |others| &others[index * lanes..][..lanes]));
        function(S::f32s::from_slice(simd, values), other).store_slice(values);
    }
    if !rest.is_empty() {
        let padded = |rest: &[f32]| S::f32s::from_fn(simd, |lane| rest.get(lane).copied().unwrap_or(0.0));
        let last = function(padded(rest), padded(others.map_or(&*rest, |others| &others[whole..])));
        rest.copy_from_slice(&last.as_slice()[..rest.len()]);
    }
}

/// Φ(−t), for t from 0 to [`FAR`].
#[inline(always)]
fn tail<S: Simd>(simd: S, t: S::f32s) -> S::f32s {
    /// Its logarithm, fitted for the least greatest error of [`gelu`].
    const TAIL: [f32; 6] =
        [-4.733_122_4e-4, 7.084_564e-3, -0.051_827_36, -0.459_992_5, -1.150_787_8, -1.000_037_6];

    exp2_by(simd, polynomial(simd, t, &TAIL), &EXP2_SERIES)
}

/// To a mean of 0 and a variance of 1, with `epsilon` added to the variance. Returns the factor.
pub fn normalize(values: &mut [f32], epsilon: f32) -> f32 {
    vectorized!(_ => {
            let mean = mean_of(values, |value| value);
            let factor = (mean_of(values, |value| (value - mean) * (value - mean)) + epsilon).sqrt().recip();
            values.iter_mut().for_each(|value| *value = (*value - mean) * factor);
    factor
    })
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

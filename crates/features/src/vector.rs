//! Arithmetic on slices. Each function is inlined, and so takes on the instruction set of its caller.

#[inline(always)]
pub fn add_scaled(sums: &mut [f32], values: &[f32], weight: f32) {
    for (sum, value) in sums.iter_mut().zip(values) {
        *sum += weight * value;
    }
}

/// Keeps several partial sums, so that it vectorises.
#[inline(always)]
pub fn sum_of_squares(values: &[f32]) -> f32 {
    let (chunks, rest) = values.as_chunks::<8>();
    let mut sums = [0.0; 8];
    for chunk in chunks {
        sums = std::array::from_fn(|lane| sums[lane] + chunk[lane] * chunk[lane]);
    }
    sums.iter().sum::<f32>() + rest.iter().map(|value| value * value).sum::<f32>()
}

/// Scales to a Euclidean length of 1, unless all values are 0.
#[inline(always)]
pub fn normalize(values: &mut [f32]) {
    let factor = sum_of_squares(values).max(f32::MIN_POSITIVE).sqrt().recip();
    values.iter_mut().for_each(|value| *value *= factor);
}

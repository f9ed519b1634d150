//! Products of a matrix and one vector, a few lines at a time so that the vector is read once for all.

use fearless_simd::prelude::*;
use ndarray::ArrayView2;

use crate::vectorized;

/// The lines that are handled together.
const GROUP: usize = 4;

/// Sets each of `results` to the dot product of its line and `vector`, whatever the other lines are.
pub fn dots(results: &mut [f32], lines: &[&[f32]], vector: &[f32]) {
    assert_eq!(results.len(), lines.len());
    vectorized!(simd => for (results, lines) in results.chunks_mut(GROUP).zip(lines.chunks(GROUP)) {
        let sums = group_dots(simd, padded(lines, vector.len()), vector);
        results.iter_mut().zip(sums).for_each(|(result, sum)| *result = sum);
    });
}

/// `sums += Σ factor · line`.
pub fn add_combination(sums: &mut [f32], factors: &[f32], lines: &[&[f32]]) {
    assert_eq!(factors.len(), lines.len());
    vectorized!(simd => for (factors, lines) in factors.chunks(GROUP).zip(lines.chunks(GROUP)) {
        let factors = std::array::from_fn(|at| factors.get(at).copied().unwrap_or(0.0));
        add_group(simd, padded(lines, sums.len()), factors, sums);
    });
}

/// The rows of a matrix in standard layout.
pub fn row_slices(rows: ArrayView2<'_, f32>) -> Vec<&[f32]> {
    let (values, length) = (rows.to_slice().expect("rows are in standard layout"), rows.ncols());
    (0..rows.nrows()).map(|row| &values[row * length..][..length]).collect()
}

/// A short group repeats its last line.
#[inline(always)]
fn padded<'a>(lines: &[&'a [f32]], length: usize) -> [&'a [f32]; GROUP] {
    std::array::from_fn(|at| &lines[at.min(lines.len() - 1)][..length])
}

#[inline(always)]
fn group_dots<S: Simd>(simd: S, lines: [&[f32]; GROUP], vector: &[f32]) -> [f32; GROUP] {
    let mut sums = [S::f32s::splat(simd, 0.0); GROUP];
    for (parts, values) in parts::<S>(lines).zip(vector.chunks_exact(S::f32s::LEN)) {
        let values = S::f32s::from_slice(simd, values);
        for at in 0..GROUP {
            sums[at] = S::f32s::from_slice(simd, parts[at]).mul_add(values, sums[at]);
        }
    }
    let mut totals = [0.0; GROUP];
    let whole = vector.len() - vector.len() % S::f32s::LEN;
    for at in 0..GROUP {
        let rest = lines[at][whole..].iter().zip(&vector[whole..]).map(|(&element, value)| element * value);
        totals[at] = sums[at].reduce_sum() + rest.sum::<f32>();
    }
    totals
}

#[inline(always)]
fn add_group<S: Simd>(simd: S, lines: [&[f32]; GROUP], factors: [f32; GROUP], sums: &mut [f32]) {
    for (parts, sums) in parts::<S>(lines).zip(sums.chunks_exact_mut(S::f32s::LEN)) {
        let mut sum = S::f32s::from_slice(simd, sums);
        for at in 0..GROUP {
            sum = S::f32s::from_slice(simd, parts[at]).mul_add(factors[at], sum);
        }
        sum.store_slice(sums);
    }
    for column in sums.len() - sums.len() % S::f32s::LEN..sums.len() {
        sums[column] += (0..GROUP).map(|at| lines[at][column] * factors[at]).sum::<f32>();
    }
}

/// A vector's worth of each line at a time.
#[inline(always)]
fn parts<S: Simd>(lines: [&[f32]; GROUP]) -> impl Iterator<Item = [&[f32]; GROUP]> {
    let ([a, b, c, d], lanes) = (lines, S::f32s::LEN);
    let halves =
        (a.chunks_exact(lanes).zip(b.chunks_exact(lanes)), c.chunks_exact(lanes).zip(d.chunks_exact(lanes)));
    halves.0.zip(halves.1).map(|((a, b), (c, d))| [a, b, c, d])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_products_are_exact_for_whole_numbers_at_every_ragged_edge() {
        for (count, length) in [(1, 1), (4, 32), (7, 53)] {
            let line =
                |seed: usize| (0..length).map(|at| ((seed * 91 + at * at) % 19) as f32).collect::<Vec<_>>();
            let table: Vec<_> = (0..count).map(line).collect();
            let lines: Vec<_> = table.iter().map(Vec::as_slice).collect();
            let matrix = ndarray::Array2::from_shape_fn((count, length), |(row, at)| table[row][at]);
            let ramp = |length| ndarray::Array1::from_shape_fn(length, |at| at as f32 - 3.0);

            let (mut results, mut sums) = (vec![0.0; count], vec![0.0; length]);
            dots(&mut results, &lines, &ramp(length).to_vec());
            add_combination(&mut sums, &ramp(count).to_vec(), &lines);
            assert_eq!(results, matrix.dot(&ramp(length)).to_vec());
            assert_eq!(sums, ramp(count).dot(&matrix).to_vec());
        }
    }
}

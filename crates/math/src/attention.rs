//! One head of attention, softmax(q·Kᵀ / √d)·V, in 16-bit integers.
//!
//! They multiply as fast as bfloat16 does, on every x86 processor, with more digits and exact sums. A few queries at a
//! time lie across the lanes of the registers, so that the softmax needs no sum across lanes, and only their scores
//! are ever held.

use fearless_simd::prelude::*;

use crate::panels::{PairedProduct, TILE_ROWS, Term, shape, tile_sums};
use crate::vector::{ROUNDER, exp2_by};
use crate::{Aligned, vectorized};

/// The greatest share is 2 to this power.
const SHARE_BITS: f32 = 14.0;
const MOST_VALUE: f32 = 1000.0;
/// So many pairs of a share times a value fit 32 bits.
const SPAN: usize = 64;
/// 2ˣ from -½ to ½ to a part in ten thousand, highest power first.
const SERIES: [f32; 4] = [0.055_089_11, 0.242_607_06, 0.693_276_45, 0.999_928_8];

/// The keys and values of one head. Each `f32` of them holds two `i16`.
pub struct AttentionHead {
    tokens: usize,
    width: usize,
    /// A line for each token.
    keys: Vec<f32>,
    key_step: f32,
    /// A line for each channel, and then one of ones, whose products are the sums of the shares.
    values: Vec<f32>,
    value_steps: Vec<f32>,
}

impl AttentionHead {
    /// There is at least one key, and a value of the same length for each.
    pub fn new(keys: &[&[f32]], values: &[&[f32]]) -> Self {
        let (tokens, width) = (keys.len(), keys[0].len());
        let mut head = Self {
            tokens,
            width,
            keys: vec![0.0; tokens.next_multiple_of(TILE_ROWS) * width.div_ceil(2)],
            key_step: 0.0,
            values: vec![0.0; (width + 1).next_multiple_of(TILE_ROWS) * tokens.div_ceil(2)],
            value_steps: Vec::new(),
        };
        vectorized!(_ => {
            head.round_keys(keys);
            head.round_values(values);
        });
        head
    }

    #[inline(always)]
    fn round_keys(&mut self, keys: &[&[f32]]) {
        self.key_step = self.step(peak(&peaks(keys)));
        for (token, line) in self.keys.chunks_mut(self.width.div_ceil(2)).enumerate() {
            // Repeating the last key leaves the greatest score as it is.
            round(keys[token.min(self.tokens - 1)], self.key_step, line);
        }
    }

    #[inline(always)]
    fn round_values(&mut self, values: &[&[f32]]) {
        self.value_steps = peaks(values).into_iter().map(|peak| peak / MOST_VALUE).collect();
        let per_step: Vec<_> = self.value_steps.iter().map(|step| step.recip()).collect();
        let (pairs, mut column) = (self.tokens.div_ceil(2), vec![0x1_0001; self.width + 1]);
        for (pair, tokens) in values.chunks(2).enumerate() {
            let both = tokens[0].iter().zip(tokens[tokens.len() - 1]).zip(&per_step);
            for (word, ((low, high), per_step)) in column.iter_mut().zip(both) {
                *word = (low * per_step + ROUNDER).to_bits() & 0xffff
                    | (high * per_step + ROUNDER).to_bits() << 16;
            }
            for (channel, &word) in column.iter().enumerate() {
                self.values[channel * pairs + pair] = f32::from_bits(word);
            }
        }
    }

    /// The step at which the product of a query and a key fits 32 bits.
    #[inline(always)]
    fn step(&self, peak: f32) -> f32 {
        peak * (self.width.max(2) as f32).sqrt() / 32_768.0
    }

    /// Writes each query's result, on the calling thread. It depends on no other query.
    pub fn attend(&self, queries: &[&[f32]], results: &mut [&mut [f32]]) {
        vectorized!(simd => self.attend_with(simd, queries, results));
    }

    #[inline(always)]
    fn attend_with<S: Simd>(&self, simd: S, queries: &[&[f32]], results: &mut [&mut [f32]]) {
        let (lanes, most) = shape(simd);
        let mut scores = Aligned::filled(self.tokens.next_multiple_of(TILE_ROWS) * most, 0.0);
        for (queries, results) in queries.chunks(most).zip(results.chunks_mut(most)) {
            match queries.len().div_ceil(lanes) {
                1 => self.attend_panel::<S, 1>(simd, queries, &mut scores, results),
                2 => self.attend_panel::<S, 2>(simd, queries, &mut scores, results),
                3 => self.attend_panel::<S, 3>(simd, queries, &mut scores, results),
                _ => self.attend_panel::<S, 4>(simd, queries, &mut scores, results),
            }
        }
    }

    #[inline(always)]
    fn attend_panel<S: Simd, const REGISTERS: usize>(
        &self,
        simd: S,
        queries: &[&[f32]],
        scores: &mut [f32],
        results: &mut [&mut [f32]],
    ) {
        let across = REGISTERS * S::f32s::LEN;
        let (panel, factors) = self.round_queries(queries, across);
        let greatest = self.score::<S, REGISTERS>(simd, &panel, scores);
        scores[self.tokens * across..].fill(f32::MIN);
        let shares = self.share::<S, REGISTERS>(simd, scores, greatest, &factors);
        let sums = self.mix::<S, REGISTERS>(simd, shares);
        for (query, result) in results.iter_mut().enumerate() {
            let per_share = sums[self.width * across + query].recip();
            for ((result, step), sums) in
                result.iter_mut().zip(&self.value_steps).zip(sums.chunks_exact(across))
            {
                *result = sums[query] * step * per_share;
            }
        }
    }

    /// A line for each pair of channels, and for each query the factor from its scores to powers of two.
    #[inline(always)]
    fn round_queries(&self, queries: &[&[f32]], across: usize) -> (Aligned, Vec<f32>) {
        let mut line = vec![0.0; self.width.div_ceil(2)];
        let (mut panel, mut factors) = (Aligned::filled(line.len() * across, 0.0), vec![0.0; across]);
        for (index, query) in queries.iter().enumerate() {
            let step = self.step(peak(query));
            round(query, step, &mut line);
            panel.chunks_exact_mut(across).zip(&line).for_each(|(pairs, &pair)| pairs[index] = pair);
            factors[index] = step * self.key_step * std::f32::consts::LOG2_E / (self.width as f32).sqrt();
        }
        (panel, factors)
    }

    /// Writes a line of scores for each key, and returns each query's greatest.
    #[inline(always)]
    fn score<S: Simd, const REGISTERS: usize>(
        &self,
        simd: S,
        panel: &[f32],
        scores: &mut [f32],
    ) -> [S::f32s; REGISTERS] {
        let (lanes, pairs) = (S::f32s::LEN, self.width.div_ceil(2));
        let mut greatest = [S::f32s::splat(simd, f32::MIN); REGISTERS];
        let tiles = self.keys.chunks_exact(TILE_ROWS * pairs);
        for (keys, scores) in tiles.zip(scores.chunks_exact_mut(TILE_ROWS * REGISTERS * lanes)) {
            let sums = tile_sums::<S, PairedProduct, REGISTERS>(simd, |row| &keys[row * pairs..], panel);
            for (at, &sum) in sums.as_flattened().iter().enumerate() {
                let score = PairedProduct::total::<S>(sum);
                greatest[at % REGISTERS] = greatest[at % REGISTERS].max(score);
                score.store_slice(&mut scores[at * lanes..][..lanes]);
            }
        }
        greatest
    }

    /// Turns each two lines of scores into one of paired shares, in place.
    #[inline(always)]
    fn share<'a, S: Simd, const REGISTERS: usize>(
        &self,
        simd: S,
        scores: &'a mut [f32],
        greatest: [S::f32s; REGISTERS],
        factors: &[f32],
    ) -> &'a [f32] {
        let (lanes, across, pairs) = (S::f32s::LEN, REGISTERS * S::f32s::LEN, self.tokens.div_ceil(2));
        for pair in 0..pairs {
            for (greatest, start) in greatest.into_iter().zip((0..).step_by(lanes)) {
                let factor = S::f32s::from_slice(simd, &factors[start..][..lanes]);
                let mut shares = [factor.to_bits(); 2];
                for (token, share) in (2 * pair..).zip(&mut shares) {
                    let score = S::f32s::from_slice(simd, &scores[token * across + start..][..lanes]);
                    let power = (score - greatest).mul_add(factor, SHARE_BITS).max(-2.0);
                    *share = (exp2_by(simd, power, &SERIES) + ROUNDER).to_bits();
                }
                let paired = S::f32s::from_bits(shares[0] & 0xffff | shares[1] << 16);
                paired.store_slice(&mut scores[pair * across + start..][..lanes]);
            }
        }
        &scores[..pairs * across]
    }

    /// A line of sums for each line of `values`.
    #[inline(always)]
    fn mix<S: Simd, const REGISTERS: usize>(&self, simd: S, shares: &[f32]) -> Aligned {
        let (lanes, across, pairs) = (S::f32s::LEN, REGISTERS * S::f32s::LEN, self.tokens.div_ceil(2));
        let mut totals = Aligned::filled(self.values.len() / pairs * across, 0.0);
        for (span, start) in shares.chunks(SPAN * across).zip((0..).step_by(SPAN)) {
            let tiles = self.values.chunks_exact(TILE_ROWS * pairs);
            for (values, totals) in tiles.zip(totals.chunks_exact_mut(TILE_ROWS * across)) {
                let sums = tile_sums::<S, PairedProduct, REGISTERS>(
                    simd,
                    |row| &values[row * pairs + start..],
                    span,
                );
                for (&sum, total) in sums.as_flattened().iter().zip(totals.chunks_exact_mut(lanes)) {
                    (S::f32s::from_slice(simd, total) + PairedProduct::total::<S>(sum)).store_slice(total);
                }
            }
        }
        totals
    }
}

/// The greatest magnitude in each column, which is above zero.
#[inline(always)]
fn peaks(rows: &[&[f32]]) -> Vec<f32> {
    let mut peaks = vec![1e-15_f32.to_bits(); rows[0].len()];
    for row in rows {
        peaks.iter_mut().zip(*row).for_each(|(peak, value)| *peak = value.abs().to_bits().max(*peak));
    }
    peaks.into_iter().map(f32::from_bits).collect()
}

#[inline(always)]
fn peak(values: &[f32]) -> f32 {
    f32::from_bits(values.iter().fold(1e-15_f32.to_bits(), |peak, value| peak.max(value.abs().to_bits())))
}

#[inline(always)]
fn round(values: &[f32], step: f32, pairs: &mut [f32]) {
    let per_step = step.recip();
    for (integer, value) in bytemuck::cast_slice_mut::<_, i16>(pairs).iter_mut().zip(values) {
        *integer = (value * per_step + ROUNDER).to_bits() as i16;
    }
}

#[cfg(test)]
mod tests {
    use ndarray::{Array2, Axis};

    use super::*;
    use crate::row_slices;

    #[test]
    fn attention_is_close_at_every_ragged_edge_and_from_even_shares_to_a_single_one() {
        for (tokens, width, sharpness) in
            [(1, 1, 1.0), (7, 5, 0.0), (70, 64, 1.0), (131, 3, 9.0), (1300, 64, 0.0), (50, 8, 40.0)]
        {
            let wave = |seed: f32| {
                Array2::from_shape_fn((tokens, width), |(a, b)| (seed * (a * a + 7 * b + 1) as f32).sin())
            };
            let (queries, keys, values) = (wave(0.7) * sharpness, wave(1.3), wave(2.9) * 0.1 + 0.9);
            let mut results = Array2::zeros((tokens, width));
            let mut rows: Vec<_> = results.outer_iter_mut().filter_map(|row| row.into_slice()).collect();
            AttentionHead::new(&row_slices(keys.view()), &row_slices(values.view()))
                .attend(&row_slices(queries.view()), &mut rows);

            let shares =
                (queries.dot(&keys.t()) / (width as f32).sqrt()).mapv(|score| f64::from(score).exp());
            let exact =
                (&shares / &shares.sum_axis(Axis(1)).insert_axis(Axis(1))).mapv(|it| it as f32).dot(&values);
            assert!((results - exact).iter().all(|error| error.abs() < 1e-3), "{tokens} of {width}");
        }
    }
}

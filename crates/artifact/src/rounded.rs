//! Many values in a few bits each.

use std::ops::{Range, RangeInclusive};

use serde::{Deserialize, Serialize};

/// So many neighbours share a step.
const BLOCK: usize = 128;

/// Values that are each rounded to a multiple of a step, which the largest of their block sets.
#[derive(Clone, Serialize, Deserialize)]
pub struct Rounded {
    length: usize,
    bits: u8,
    steps: Vec<f32>,
    /// Each eight values, as unsigned numbers around the middle of their range, fill `bits` bytes from the lowest bit.
    #[serde(with = "serde_bytes")]
    bytes: Vec<u8>,
}

impl Rounded {
    pub const BITS: RangeInclusive<u8> = 4..=8;

    /// Rounding the result again changes nothing.
    pub fn new(values: &[f32], bits: u8) -> Self {
        assert!(Self::BITS.contains(&bits));
        let (most, width) = (most(bits), usize::from(bits));
        let (mut steps, mut bytes) = (Vec::new(), Vec::with_capacity(values.len().div_ceil(8) * width));
        for block in values.chunks(BLOCK) {
            let peak = f32::from_bits(block.iter().fold(0, |peak, value| value.abs().to_bits().max(peak)));
            // With eight bits to spare, the step's multiples are exact.
            let step = f32::from_bits((peak / most).max(1e-30).to_bits() & !0xff);
            let mut numbers = [0; BLOCK];
            numbers
                .iter_mut()
                .zip(block)
                .for_each(|(number, value)| *number = (value / step + most + 0.5) as u8);
            for eight in &numbers.as_chunks::<8>().0[..block.len().div_ceil(8)] {
                let word = eight.iter().rfold(0, |word, &number| word << bits | u64::from(number));
                bytes.extend(&word.to_le_bytes()[..width]);
            }
            steps.push(step);
        }
        Self { length: values.len(), bits, steps, bytes }
    }

    /// `None` unless it [is whole](Self::is_whole).
    pub fn values(&self) -> Option<Vec<f32>> {
        let mut values = self.is_whole().then(|| Vec::with_capacity(self.length))?;
        self.extend_with(0..self.length, &mut values);
        Some(values)
    }

    /// Whether the fields of a stored one agree.
    pub fn is_whole(&self) -> bool {
        Self::BITS.contains(&self.bits)
            && self.steps.len() == self.length.div_ceil(BLOCK)
            && self.bytes.len() == self.length.div_ceil(8) * usize::from(self.bits)
    }

    pub fn length(&self) -> usize {
        self.length
    }

    /// Appends a part of the values of one that is known to be whole.
    pub fn extend_with(&self, part: Range<usize>, values: &mut Vec<f32>) {
        let (bits, most) = (usize::from(self.bits), most(self.bits));
        for block in part.start / BLOCK..part.end.div_ceil(BLOCK) {
            let (own, step) =
                (part.start.max(block * BLOCK)..part.end.min((block + 1) * BLOCK), self.steps[block]);
            let value = |number: u8| (f32::from(number) - most) * step;
            if bits == 8 {
                values.extend(self.bytes[own].iter().copied().map(value));
                continue;
            }
            values.extend(own.map(|at| {
                let pair = [at * bits / 8, ((at + 1) * bits - 1) / 8].map(|byte| self.bytes[byte]);
                value((u16::from_le_bytes(pair) >> (at * bits % 8)) as u8 & u8::MAX >> (8 - bits))
            }));
        }
    }
}

/// The greatest multiple of the step.
fn most(bits: u8) -> f32 {
    f32::from((1_u8 << (bits - 1)) - 1)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn values_come_back_within_half_a_step_and_then_stay(
            values in prop::collection::vec(prop_oneof![Just(0.0_f32), -1e-9..1e-9_f32, -9.0..9.0_f32], 0..300),
            bits in Rounded::BITS,
        ) {
            let rounded = Rounded::new(&values, bits).values().unwrap();
            prop_assert_eq!(rounded.len(), values.len());
            for (block, rounded) in values.chunks(BLOCK).zip(rounded.chunks(BLOCK)) {
                let step = block.iter().fold(0.0, |peak, value| value.abs().max(peak)) / most(bits);
                prop_assert!(block.iter().zip(rounded).all(|(a, b)| (a - b).abs() <= 0.501 * step));
            }
            prop_assert_eq!(Rounded::new(&rounded, bits).values().unwrap(), rounded);
        }
    }

    #[test]
    fn fields_that_disagree_give_no_values() {
        let sound = Rounded::new(&[1.0; 70], 5);
        assert!(Rounded { bits: 0, ..sound.clone() }.values().is_none());
        assert!(Rounded { length: usize::MAX, ..sound }.values().is_none());
    }
}

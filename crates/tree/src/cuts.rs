//! The cuts of one feature in one node, a vector of them per step, with the sums to the left of each.

use ocellus_math::simd::i32x16;
use ocellus_math::simd::prelude::*;

use crate::LANES;
use crate::slots::{Layout, Slots};
use crate::target::{Entry, Pair, unpack};

/// The most rows that [`AfterRows`] takes.
pub const MOST_PAIRWISE_ROWS: usize = 8 * LANES;

/// The high and the low halves of a vector of pairs.
pub type Sums<S> = [i32x16<S>; 2];

/// A plane of a node that has rows.
pub struct Plane {
    pub index: usize,
    /// Where its rows lie among the node's entries.
    pub entries: std::ops::Range<usize>,
    pub total: [i32; 2],
}

pub trait Cuts<S: Simd> {
    fn steps(&self) -> usize;

    /// The highest bin that goes left of each cut.
    fn bins(&self, simd: S, step: usize) -> i32x16<S>;

    /// What [`left`](Self::left) takes as `earlier` for the first step.
    fn start(&self, simd: S, plane: &Plane) -> Sums<S>;

    /// The sums left of each cut, given those of the step before.
    fn left(&self, simd: S, plane: &Plane, step: usize, earlier: Sums<S>) -> Sums<S>;
}

/// A cut after every bin of a histogram.
pub struct AfterBins<'a> {
    /// By plane, then step: a vector of pairs, as two vectors of their halves.
    halves: &'a [[[i32; LANES]; 2]],
    steps: usize,
}

impl<'a> AfterBins<'a> {
    #[inline(always)]
    pub fn new(histogram: &'a [Pair], layout: Layout) -> Self {
        const { assert!(cfg!(target_endian = "little"), "a pair's low half has to come first") };
        Self { halves: bytemuck::cast_slice(histogram), steps: layout.steps }
    }
}

impl<S: Simd> Cuts<S> for AfterBins<'_> {
    #[inline(always)]
    fn steps(&self) -> usize {
        self.steps
    }

    #[inline(always)]
    fn bins(&self, simd: S, step: usize) -> i32x16<S> {
        i32x16::from_fn(simd, |lane| (lane * self.steps + step) as i32)
    }

    #[inline(always)]
    fn start(&self, simd: S, plane: &Plane) -> Sums<S> {
        let (mut front, mut back) = (i32x16::splat(simd, 0), i32x16::splat(simd, 0));
        for [first, second] in &self.halves[plane.index * self.steps..][..self.steps] {
            front += i32x16::load_array_ref(simd, first);
            back += i32x16::load_array_ref(simd, second);
        }
        let (low, high) = front.deinterleave(back);
        [sum_of_earlier_lanes(high), sum_of_earlier_lanes(low)]
    }

    #[inline(always)]
    fn left(&self, simd: S, plane: &Plane, step: usize, earlier: Sums<S>) -> Sums<S> {
        let [first, second] = &self.halves[plane.index * self.steps + step];
        let (low, high) =
            i32x16::load_array_ref(simd, first).deinterleave(i32x16::load_array_ref(simd, second));
        [earlier[0] + high, earlier[1] + low]
    }
}

#[inline(always)]
fn sum_of_earlier_lanes<S: Simd>(values: i32x16<S>) -> i32x16<S> {
    let mut sums = values + values.shift_elements_right::<1>(0);
    sums += sums.shift_elements_right::<2>(0);
    sums += sums.shift_elements_right::<4>(0);
    sums += sums.shift_elements_right::<8>(0);
    sums - values
}

/// A cut after every row, by comparing all rows with all. For a few rows that is less work than the
/// empty bins of a histogram.
pub struct AfterRows<'a> {
    entries: &'a [Entry],
    /// Each entry's bin. Past the last entry, a bin that would send all rows left.
    bins: &'a [[i32; LANES]],
}

pub type RowBins = [[i32; LANES]; MOST_PAIRWISE_ROWS / LANES];

impl<'a> AfterRows<'a> {
    #[inline(always)]
    pub fn new<S: Simd>(
        simd: S,
        entries: &'a [Entry],
        slots: Slots,
        layout: Layout,
        bins: &'a mut RowBins,
    ) -> Self {
        let bins = &mut bins[..entries.len().div_ceil(LANES)];
        i32x16::splat(simd, i32::MAX).store_array(&mut bins[bins.len() - 1]);
        for (bin, entry) in bins.as_flattened_mut().iter_mut().zip(entries) {
            *bin = layout.bin(slots.of(entry.row)) as i32;
        }
        Self { entries, bins }
    }
}

impl<S: Simd> Cuts<S> for AfterRows<'_> {
    #[inline(always)]
    fn steps(&self) -> usize {
        self.bins.len()
    }

    #[inline(always)]
    fn bins(&self, simd: S, step: usize) -> i32x16<S> {
        i32x16::load_array_ref(simd, &self.bins[step])
    }

    #[inline(always)]
    fn start(&self, simd: S, _: &Plane) -> Sums<S> {
        [i32x16::splat(simd, 0); 2]
    }

    #[inline(always)]
    fn left(&self, simd: S, plane: &Plane, step: usize, _: Sums<S>) -> Sums<S> {
        let (cuts, [mut high, mut low]) = (self.bins(simd, step), self.start(simd, plane));
        let bins = &self.bins.as_flattened()[plane.entries.clone()];
        for (entry, &bin) in self.entries[plane.entries.clone()].iter().zip(bins) {
            let (goes_left, pair) = (cuts.simd_ge(bin), unpack(entry.pair));
            high = goes_left.select(high + pair[0], high);
            low = goes_left.select(low + pair[1], low);
        }
        [high, low]
    }
}

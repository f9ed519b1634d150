//! The best cut of one feature in one node: first the sums to the left of every cut, then their scores.

use ocellus_math::simd::prelude::*;
use ocellus_math::simd::{f32x16, i32x16};

use crate::LANES;
use crate::bins::Layout;
use crate::target::{Criterion, Entry, Pair, unpack};

/// Rows whose bin is at most `bin` go left. `score` is that of the two children together.
#[derive(Clone, Copy, Debug)]
pub struct Cut {
    pub score: f64,
    pub feature: u32,
    pub bin: u32,
}

impl Cut {
    pub const NONE: Self = Self { score: f64::NEG_INFINITY, feature: 0, bin: 0 };

    pub fn exists(&self) -> bool {
        self.score.is_finite()
    }

    /// Of equals, the earlier.
    #[inline]
    pub fn or_better(self, later: Self) -> Self {
        if later.score > self.score { later } else { self }
    }
}

/// The cuts on offer, a vector of them per step. The buffers only grow, so that they are seldom cleared.
#[derive(Default)]
pub struct Cuts {
    steps: usize,
    /// Whether bins rise from step to step, so that a later cut never wins a tie.
    ascending: bool,
    bins: Vec<Lanes>,
    /// The high and low halves of the pairs left of each cut, by plane and then step.
    lefts: Vec<[Lanes; 2]>,
}

#[derive(Clone, Copy, Default)]
#[repr(align(64))]
struct Lanes([i32; LANES]);

impl Lanes {
    #[inline(always)]
    fn load<S: Simd>(&self, simd: S) -> i32x16<S> {
        i32x16::load_array_ref(simd, &self.0)
    }
}

impl Cuts {
    /// A cut after every bin.
    #[inline(always)]
    pub fn after_bins<S: Simd>(&mut self, simd: S, histogram: &[Pair], layout: Layout, totals: &[Pair]) {
        self.reserve(layout.steps, totals.len());
        self.ascending = true;
        let mut bins = i32x16::from_fn(simd, |lane| lane as i32) * layout.steps as i32;
        for step in &mut self.bins[..layout.steps] {
            step.0 = bins.to_array();
            bins += 1;
        }
        for plane in (0..totals.len()).filter(|&plane| totals[plane] != 0) {
            let sums = &histogram[plane * layout.slots()..][..layout.slots()];
            accumulate(simd, sums, &mut self.lefts[plane * layout.steps..][..layout.steps]);
        }
    }

    /// A cut after every row, by comparing all rows with all: for a few rows, less work than empty bins are.
    #[inline(always)]
    pub fn after_rows<S: Simd>(
        &mut self,
        simd: S,
        entries: &[Entry],
        slots: &[u16],
        layout: Layout,
        planes: usize,
    ) {
        let steps = entries.len().div_ceil(LANES);
        self.reserve(steps, planes);
        self.ascending = false;
        self.bins[steps - 1].0.fill(i32::MAX);
        for (bins, entries) in self.bins.iter_mut().zip(entries.chunks(LANES)) {
            for (bin, entry) in bins.0.iter_mut().zip(entries) {
                *bin = layout.bin(slots[entry.row as usize]) as i32;
            }
        }
        let zero = i32x16::splat(simd, 0);
        for step in 0..steps {
            let cuts = self.bins[step].load(simd);
            let (mut high, mut low) = (zero, zero);
            for (index, entry) in entries.iter().enumerate() {
                let goes_left = cuts.simd_ge(self.bins[index / LANES].0[index % LANES]);
                let pair = unpack(entry.pair);
                high = goes_left.select(high + pair[0], high);
                low = goes_left.select(low + pair[1], low);
                // Entries are in order of plane.
                if entries.get(index + 1).is_none_or(|next| next.plane != entry.plane) {
                    self.lefts[entry.plane as usize * steps + step] =
                        [Lanes(high.to_array()), Lanes(low.to_array())];
                    (high, low) = (zero, zero);
                }
            }
        }
    }

    /// The cut with the highest score; of equals, the lowest.
    #[inline(always)]
    pub fn best<S: Simd>(&self, simd: S, feature: u32, criterion: &Criterion, totals: &[Pair]) -> Cut {
        match *criterion {
            Criterion::Newton { penalty, gradient_unit, hessian_unit } => {
                let scorer = Newton {
                    total: unpack(totals[0]),
                    l1: (penalty.l1 / gradient_unit) as f32,
                    // Past this, hessians are lost in rounding anyway, and products would overflow.
                    l2: (penalty.l2 / hessian_unit).min(1e18) as f32,
                    min_weight: ((penalty.min_weight / hessian_unit).ceil() as i32).max(1),
                };
                self.highest(simd, feature, &scorer, gradient_unit * gradient_unit / hessian_unit)
            }
            Criterion::Gini { min_leaf, unit, .. } => {
                let scorer = Gini { totals, total: unpack(totals.iter().sum()), min_leaf: min_leaf as i32 };
                self.highest(simd, feature, &scorer, unit)
            }
        }
    }

    #[inline(always)]
    fn highest<S: Simd>(&self, simd: S, feature: u32, scorer: &impl Scorer, unit: f64) -> Cut {
        let nowhere = i32x16::splat(simd, i32::MAX);
        let (mut best, mut best_bins) = (f32x16::splat(simd, f32::NEG_INFINITY), nowhere);
        for (step, bins) in self.bins[..self.steps].iter().enumerate() {
            let (scores, allowed) = scorer.scores(simd, self, step);
            let bins = bins.load(simd);
            let mut better = scores.simd_gt(best);
            if !self.ascending {
                better |= scores.simd_eq(best) & bins.simd_lt(best_bins);
            }
            better &= allowed;
            best = better.select(scores, best);
            best_bins = better.select(bins, best_bins);
        }
        let score = best.reduce_max();
        let bin = best.simd_eq(score).select(best_bins, nowhere).reduce_min();
        Cut { score: f64::from(score) * unit, feature, bin: bin as u32 }
    }

    #[inline(always)]
    fn reserve(&mut self, steps: usize, planes: usize) {
        self.steps = steps;
        if self.bins.len() < steps || self.lefts.len() < steps * planes {
            self.bins.resize(steps, Lanes::default());
            self.lefts.resize(steps * planes, Default::default());
        }
    }

    #[inline(always)]
    fn left<S: Simd>(&self, simd: S, plane: usize, step: usize) -> (i32x16<S>, i32x16<S>) {
        let [high, low] = &self.lefts[plane * self.steps + step];
        (high.load(simd), low.load(simd))
    }
}

/// Running sums over one plane of a histogram.
#[inline(always)]
fn accumulate<S: Simd>(simd: S, sums: &[Pair], lefts: &mut [[Lanes; 2]]) {
    const { assert!(cfg!(target_endian = "little"), "a pair's low half has to come first") };
    let (vectors, _) = bytemuck::cast_slice::<Pair, i32>(sums).as_chunks::<LANES>();
    let (steps, _) = vectors.as_chunks::<2>();
    let (mut front, mut back) = (i32x16::splat(simd, 0), i32x16::splat(simd, 0));
    for [first, second] in steps {
        front += i32x16::load_array_ref(simd, first);
        back += i32x16::load_array_ref(simd, second);
    }
    let (low, high) = front.deinterleave(back);
    let (mut low, mut high) = (sum_of_earlier_lanes(low), sum_of_earlier_lanes(high));
    for ([first, second], left) in steps.iter().zip(lefts) {
        let (lows, highs) =
            i32x16::load_array_ref(simd, first).deinterleave(i32x16::load_array_ref(simd, second));
        low += lows;
        high += highs;
        *left = [Lanes(high.to_array()), Lanes(low.to_array())];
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

type Mask<S> = <i32x16<S> as SimdBase<S>>::Mask;

/// A [`Criterion`] in the rounded units of one node.
trait Scorer {
    /// The scores of one step's cuts, and which of them leave enough on both sides.
    fn scores<S: Simd>(&self, simd: S, cuts: &Cuts, step: usize) -> (f32x16<S>, Mask<S>);
}

struct Newton {
    total: [i32; 2],
    l1: f32,
    l2: f32,
    min_weight: i32,
}

impl Scorer for Newton {
    #[inline(always)]
    fn scores<S: Simd>(&self, simd: S, cuts: &Cuts, step: usize) -> (f32x16<S>, Mask<S>) {
        let (gradient, hessian) = cuts.left(simd, 0, step);
        let (mut left, mut right) = (float(gradient), float(rest(self.total[0], gradient)));
        if self.l1 > 0.0 {
            (left, right) = ((left.abs() - self.l1).max(0.0), (right.abs() - self.l1).max(0.0));
        }
        let other = rest(self.total[1], hessian);
        let scores = add_ratios(left * left, float(hessian) + self.l2, right * right, float(other) + self.l2);
        (scores, hessian.min(other).simd_ge(self.min_weight))
    }
}

struct Gini<'a> {
    totals: &'a [Pair],
    total: [i32; 2],
    min_leaf: i32,
}

impl Scorer for Gini<'_> {
    #[inline(always)]
    fn scores<S: Simd>(&self, simd: S, cuts: &Cuts, step: usize) -> (f32x16<S>, Mask<S>) {
        let (mut weight, mut rows) = (i32x16::splat(simd, 0), i32x16::splat(simd, 0));
        let (mut left_squares, mut right_squares) = (f32x16::splat(simd, 0.0), f32x16::splat(simd, 0.0));
        for (class, &total) in self.totals.iter().enumerate().filter(|(_, total)| **total != 0) {
            let (class_weight, class_rows) = cuts.left(simd, class, step);
            let (left, right) = (float(class_weight), float(rest(unpack(total)[0], class_weight)));
            left_squares += left * left;
            right_squares += right * right;
            weight += class_weight;
            rows += class_rows;
        }
        let scores =
            add_ratios(left_squares, float(weight), right_squares, float(rest(self.total[0], weight)));
        (scores, rows.min(rest(self.total[1], rows)).simd_ge(self.min_leaf))
    }
}

/// a/b + c/d with one division.
#[inline(always)]
fn add_ratios<S: Simd>(a: f32x16<S>, b: f32x16<S>, c: f32x16<S>, d: f32x16<S>) -> f32x16<S> {
    (a * d + c * b) / (b * d)
}

#[inline(always)]
fn rest<S: Simd>(total: i32, left: i32x16<S>) -> i32x16<S> {
    i32x16::splat(left.simd, total) - left
}

#[inline(always)]
fn float<S: Simd>(values: i32x16<S>) -> f32x16<S> {
    values.to_float()
}

//! Scores all cuts of a feature. Most features lose, so a scan finds only how good the best cut is, and
//! the winner alone is scanned again for where it lies.

use ocellus_math::simd::prelude::*;
use ocellus_math::simd::{f32x16, i32x16};

use crate::cuts::{Cuts, Plane, Sums};
use crate::target::{Criterion, Pair, unpack};

/// The score of a feature with no cut that leaves enough on both sides.
pub const NO_CUT: f32 = f32::NEG_INFINITY;

/// Several times the relative error of one operation.
const ROUNDING: f32 = 1e-6;

/// A [`Criterion`] for one node, in the rounded units of its sums.
pub struct SplitGain {
    planes: Vec<Plane>,
    total: [i32; 2],
    /// The least low half on either side: of the hessians, or of the count of rows.
    least: i32,
    rule: Rule,
}

enum Rule {
    Newton { l1: f32, l2: f32 },
    Gini { min_weight: f32 },
}

/// What a scan is for.
pub trait Visitor<S: Simd> {
    fn visit(&mut self, simd: S, cuts: &impl Cuts<S>, step: usize, scores: f32x16<S>);
}

/// The highest score in each lane.
pub struct Highest<S: Simd>(pub f32x16<S>);

/// The lowest bin in each lane whose cut has this `score`.
pub struct Lowest<S: Simd> {
    pub score: f32,
    pub bins: i32x16<S>,
}

impl SplitGain {
    pub fn new(criterion: &Criterion, totals: &[Pair], rows: usize) -> Self {
        let total = unpack(totals.iter().sum());
        match *criterion {
            Criterion::Newton { penalty, gradient_unit, hessian_unit } => Self {
                planes: vec![Plane { index: 0, entries: 0..rows, total }],
                total,
                least: ((penalty.min_weight / hessian_unit).ceil() as i32).max(1),
                rule: Rule::Newton {
                    l1: (penalty.l1 / gradient_unit) as f32,
                    // Past this, hessians are lost in rounding anyway, and products would overflow.
                    l2: (penalty.l2 / hessian_unit).min(1e18) as f32,
                },
            },
            Criterion::Gini { min_leaf, min_weight, unit, .. } => {
                let mut end = 0;
                let plane = |(index, &total): (usize, &Pair)| {
                    let (start, total) = (end, unpack(total));
                    end += total[1] as usize;
                    (end > start).then_some(Plane { index, entries: start..end, total })
                };
                let planes = totals.iter().enumerate().filter_map(plane).collect();
                let rule = Rule::Gini { min_weight: (min_weight / unit) as f32 };
                Self { planes, total, least: min_leaf.try_into().unwrap_or(i32::MAX), rule }
            }
        }
    }

    /// How many planes have rows.
    pub fn planes(&self) -> usize {
        self.planes.len()
    }

    /// False only if no cut has a score of `best` or more. It takes less time than a [scan](Self::scan).
    ///
    /// With weights L + R = T on the two sides, penalty included, a cut with the gradient g on its left scores
    /// G²/T + T·(g - L·G/T)²/(L·R), which can be held against a bound with no division.
    #[inline(always)]
    pub fn may_reach<S: Simd>(&self, simd: S, cuts: &impl Cuts<S>, best: f32) -> bool {
        let Rule::Newton { l1: 0.0, l2 } = self.rule else { return true };
        let (plane, [gradient, hessian]) = (&self.planes[0], self.total.map(|sum| sum as f32));
        let (total, least) = (hessian + 2.0 * l2, self.least as f32 + l2);
        // What rounding can do to a weight, and so to the score of the lightest side.
        let slack = ROUNDING * total;
        let mean = gradient / total;
        let bound = (best * (1.0 - slack / least) - mean * gradient) / total;
        if bound <= 0.0 {
            return true;
        }
        let most_uneven = (least - slack) * (total - least);
        let (mut sums, mut excess) = (cuts.start(simd, plane), f32x16::splat(simd, -1.0));
        for step in 0..cuts.steps() {
            sums = cuts.left(simd, plane, step, sums);
            let left = sums[1].to_float::<f32x16<S>>() + l2;
            let surplus = left.mul_add(-mean, sums[0].to_float::<f32x16<S>>());
            let weights = left * (f32x16::splat(simd, total) - left);
            let higher = excess.max(weights.mul_add(-bound, surplus * surplus));
            excess = weights.simd_ge(most_uneven).select(higher, excess);
        }
        excess.simd_ge(0.0).any_true()
    }

    /// Shows `visitor` the score of the two children at each cut. `lefts` is room to work in.
    #[inline(always)]
    pub fn scan<S: Simd>(
        &self,
        simd: S,
        cuts: &impl Cuts<S>,
        lefts: &mut Vec<Sums<S>>,
        visitor: &mut impl Visitor<S>,
    ) {
        match (&self.rule, &self.planes[..]) {
            (&Rule::Newton { l1, l2 }, _) => self.newton(simd, cuts, l1, l2, visitor),
            // With a known length, the sums of two classes stay in registers.
            (Rule::Gini { .. }, planes @ [first, second]) => {
                self.gini(
                    simd,
                    cuts,
                    planes,
                    &mut [cuts.start(simd, first), cuts.start(simd, second)],
                    visitor,
                );
            }
            (Rule::Gini { .. }, planes) => {
                lefts.clear();
                for plane in planes {
                    lefts.push(cuts.start(simd, plane));
                }
                self.gini(simd, cuts, planes, lefts, visitor);
            }
        }
    }

    #[inline(always)]
    fn newton<S: Simd>(&self, simd: S, cuts: &impl Cuts<S>, l1: f32, l2: f32, visitor: &mut impl Visitor<S>) {
        let plane = &self.planes[0];
        let mut sums = cuts.start(simd, plane);
        for step in 0..cuts.steps() {
            sums = cuts.left(simd, plane, step, sums);
            let (mut gradients, hessians) = (sides(sums[0], self.total[0]), sides(sums[1], self.total[1]));
            if l1 > 0.0 {
                gradients = [(gradients[0].abs() - l1).max(0.0), (gradients[1].abs() - l1).max(0.0)];
            }
            let squares = [gradients[0] * gradients[0], gradients[1] * gradients[1]];
            visitor.visit(
                simd,
                cuts,
                step,
                self.scores(squares, [hessians[0] + l2, hessians[1] + l2], sums[1]),
            );
        }
    }

    #[inline(always)]
    fn gini<S: Simd>(
        &self,
        simd: S,
        cuts: &impl Cuts<S>,
        planes: &[Plane],
        lefts: &mut [Sums<S>],
        visitor: &mut impl Visitor<S>,
    ) {
        for step in 0..cuts.steps() {
            let [mut weight, mut rows] = [i32x16::splat(simd, 0); 2];
            let mut squares = [f32x16::splat(simd, -0.0); 2];
            for (plane, sums) in planes.iter().zip(&mut *lefts) {
                *sums = cuts.left(simd, plane, step, *sums);
                let [left, right] = sides(sums[0], plane.total[0]);
                squares = [squares[0] + left * left, squares[1] + right * right];
                weight += sums[0];
                rows += sums[1];
            }
            let weights = sides(weight, self.total[0]);
            let mut scores = self.scores(squares, weights, rows);
            if let Rule::Gini { min_weight } = self.rule
                && min_weight > 0.0
            {
                scores = weights[0]
                    .min(weights[1])
                    .simd_ge(min_weight)
                    .select(scores, f32x16::splat(simd, NO_CUT));
            }
            visitor.visit(simd, cuts, step, scores);
        }
    }

    /// The sum of both sides' squares over weight, with one division; or [`NO_CUT`] where `low` is too uneven.
    #[inline(always)]
    fn scores<S: Simd>(&self, squares: [f32x16<S>; 2], weights: [f32x16<S>; 2], low: i32x16<S>) -> f32x16<S> {
        let scores = (squares[0] * weights[1] + squares[1] * weights[0]) / (weights[0] * weights[1]);
        let allowed = low.min(i32x16::splat(low.simd, self.total[1]) - low).simd_ge(self.least);
        allowed.select(scores, f32x16::splat(low.simd, NO_CUT))
    }
}

/// What lies left and right of each cut. The difference is taken while it is still exact.
#[inline(always)]
fn sides<S: Simd>(left: i32x16<S>, total: i32) -> [f32x16<S>; 2] {
    [left.to_float(), (i32x16::splat(left.simd, total) - left).to_float()]
}

impl<S: Simd> Visitor<S> for Highest<S> {
    #[inline(always)]
    fn visit(&mut self, _: S, _: &impl Cuts<S>, _: usize, scores: f32x16<S>) {
        self.0 = self.0.max(scores);
    }
}

impl<S: Simd> Visitor<S> for Lowest<S> {
    #[inline(always)]
    fn visit(&mut self, simd: S, cuts: &impl Cuts<S>, step: usize, scores: f32x16<S>) {
        self.bins = scores.simd_eq(self.score).select(self.bins.min(cuts.bins(simd, step)), self.bins);
    }
}

//! What a tree is fitted to, and what makes one split better than another.
//!
//! A split's gain is score(left) + score(right) - score(parent), where a node's score is
//!
//! ```text
//! max(|G| - l1, 0)² / (H + l2)   for gradients G and hessians H (Chen and Guestrin, 2016)
//! Σ W_k² / Σ W_k                 for the weights W_k of classes, which is Gini's (Breiman and others, 1984)
//! ```
//!
//! Rows are rounded to 2⁻³⁰ of their total. Whole-number sums are exact in any order, so siblings
//! subtract exactly, equal splits tie exactly, and one addition updates two sums.

use ocellus_core::ClassId;

/// What each row contributes to the sums of a node.
pub struct Target {
    /// In order of plane, then row.
    pub(crate) entries: Vec<Entry>,
    pub(crate) criterion: Criterion,
}

/// What holds back a tree that is fitted to gradients.
#[derive(Clone, Copy, Debug)]
pub struct Penalty {
    pub l1: f64,
    pub l2: f64,
    /// The least sum of hessians in a leaf.
    pub min_weight: f64,
    /// A split has to gain more than this.
    pub min_gain: f64,
}

/// Two sums in one word: a gradient above a hessian, or a weight above a count of rows.
pub(crate) type Pair = i64;

#[derive(Clone, Copy, Default)]
pub(crate) struct Entry {
    pub row: u32,
    /// Which of a node's pairs the row adds to: its class, or 0 for gradients.
    pub plane: u32,
    pub pair: Pair,
}

#[derive(Clone, Copy)]
pub(crate) enum Criterion {
    Newton { penalty: Penalty, gradient_unit: f64, hessian_unit: f64 },
    Gini { classes: usize, min_leaf: usize, min_weight: f64, unit: f64 },
}

impl Target {
    /// One gradient and one hessian, not negative, per row. Rows where both are zero are left out.
    /// A node's sums are `[G, H]`.
    ///
    /// With gradients `-weight * y`, hessians `weight` and no penalty, this is weighted least squares,
    /// and for `y = ±1` it chooses the splits that Gini's criterion does.
    pub fn gradients(gradients: &[f32], hessians: &[f32], penalty: Penalty) -> Self {
        let (gradient_unit, hessian_unit) = (unit_of(gradients), unit_of(hessians));
        let pairs = (gradients.iter().zip(hessians))
            .map(|(&gradient, &hessian)| pack(round(gradient, gradient_unit), round(hessian, hessian_unit)));
        let mut entries: Vec<_> =
            pairs.enumerate().map(|(row, pair)| Entry { row: row as u32, plane: 0, pair }).collect();
        entries.retain(|entry| entry.pair != 0);
        Self { entries, criterion: Criterion::Newton { penalty, gradient_unit, hessian_unit } }
    }

    /// One label and one weight per row; rows of weight zero are left out. Each leaf keeps at least
    /// `min_leaf` rows. A node's sums are the weights of the classes.
    pub fn classes(labels: &[ClassId], weights: &[f32], classes: usize, min_leaf: usize) -> Self {
        let unit = unit_of(weights);
        let entry = |row: usize| Entry {
            row: row as u32,
            plane: labels[row].index() as u32,
            pair: pack(round(weights[row], unit).max(1), 1),
        };
        let mut entries: Vec<_> = (0..labels.len()).filter(|&row| weights[row] > 0.0).map(entry).collect();
        entries.sort_by_key(|entry| entry.plane);
        Self {
            entries,
            criterion: Criterion::Gini { classes, min_leaf: min_leaf.max(1), min_weight: 0.0, unit },
        }
    }

    /// Has each leaf of a target of classes keep at least this weight.
    #[must_use]
    pub fn with_min_weight(mut self, weight: f64) -> Self {
        if let Criterion::Gini { min_weight, .. } = &mut self.criterion {
            *min_weight = weight;
        }
        self
    }

    /// Changes the `min_leaf` of a target of classes.
    pub fn set_min_leaf(&mut self, rows: usize) {
        if let Criterion::Gini { min_leaf, .. } = &mut self.criterion {
            *min_leaf = rows.max(1);
        }
    }
}

impl Penalty {
    pub const NONE: Self = Self { l1: 0.0, l2: 0.0, min_weight: 0.0, min_gain: 0.0 };

    /// The Newton step of a node with the sums `[G, H]`.
    pub fn step(&self, sums: &[f64]) -> f64 {
        let (gradient, hessian) = (sums[0], sums[1]);
        if hessian < self.min_weight || hessian <= 0.0 {
            return 0.0;
        }
        -self.shrunk(gradient).copysign(gradient) / (hessian + self.l2)
    }

    fn shrunk(&self, gradient: f64) -> f64 {
        (gradient.abs() - self.l1).max(0.0)
    }

    fn score(&self, gradient: f64, hessian: f64) -> f64 {
        self.shrunk(gradient).powi(2) / (hessian + self.l2)
    }
}

impl Criterion {
    pub fn planes(&self) -> usize {
        match self {
            Self::Newton { .. } => 1,
            Self::Gini { classes, .. } => *classes,
        }
    }

    pub fn totals(&self, entries: &[Entry]) -> Vec<Pair> {
        if self.planes() == 1 {
            return vec![entries.iter().map(|entry| entry.pair).sum()];
        }
        let mut totals = vec![0; self.planes()];
        entries.iter().for_each(|entry| totals[entry.plane as usize] += entry.pair);
        totals
    }

    /// A node's totals in the caller's units.
    pub fn sums(&self, totals: &[Pair]) -> Vec<f64> {
        match *self {
            Self::Newton { gradient_unit, hessian_unit, .. } => {
                let [gradient, hessian] = unpack(totals[0]).map(f64::from);
                vec![gradient * gradient_unit, hessian * hessian_unit]
            }
            Self::Gini { unit, .. } => totals.iter().map(|&pair| f64::from(unpack(pair)[0]) * unit).collect(),
        }
    }

    pub fn score(&self, sums: &[f64]) -> f64 {
        match self {
            Self::Newton { penalty, .. } => penalty.score(sums[0], sums[1]),
            Self::Gini { .. } => {
                sums.iter().map(|weight| weight * weight).sum::<f64>() / sums.iter().sum::<f64>()
            }
        }
    }

    /// A score from a scan in the caller's units, less what classes score by their total `weight` alone.
    pub fn centred_score(&self, score: f32, weight: f64) -> f64 {
        match *self {
            Self::Newton { gradient_unit, hessian_unit, .. } => {
                f64::from(score) * gradient_unit * gradient_unit / hessian_unit
            }
            Self::Gini { classes, unit, .. } => f64::from(score) * unit - weight / classes as f64,
        }
    }

    /// Whether a split is worth making. Gini's takes even one that gains nothing, as the next may gain.
    pub fn accepts(&self, gain: f64, parent: &[f64]) -> bool {
        match self {
            Self::Newton { penalty, .. } => gain > penalty.min_gain.max(1e-12 * self.score(parent)),
            Self::Gini { .. } => true,
        }
    }

    /// False only if no split of these rows could be accepted, which saves searching for one.
    pub fn may_split(&self, entries: &[Entry], sums: &[f64]) -> bool {
        match *self {
            Self::Newton { penalty, gradient_unit, hessian_unit } => {
                let rows = entries.iter().map(|entry| {
                    let [gradient, hessian] = unpack(entry.pair).map(f64::from);
                    (gradient * gradient_unit, hessian * hessian_unit)
                });
                sums[1] >= 2.0 * penalty.min_weight
                    && score_ceiling(rows, sums, &penalty)
                        .is_none_or(|ceiling| self.accepts(ceiling - self.score(sums), sums))
            }
            Self::Gini { min_leaf, .. } => {
                entries.len() / 2 >= min_leaf && sums.iter().filter(|&&weight| weight > 0.0).count() > 1
            }
        }
    }
}

/// The most that two children can score, if all rows pull the same way. With μ = G/H, a child scores
/// at most G²/H - μ²·l2·H/(H + l2). The first terms add up to no more than Σ g²/h, and the second to no
/// less than they do for the least μ of any row and the most uneven split.
fn score_ceiling(rows: impl Iterator<Item = (f64, f64)>, sums: &[f64], penalty: &Penalty) -> Option<f64> {
    let (mut apart, mut least) = (0.0, f64::INFINITY);
    for (gradient, hessian) in rows {
        if gradient * sums[0] <= 0.0 || hessian == 0.0 {
            return None;
        }
        let ratio = gradient / hessian;
        apart += gradient * ratio;
        least = least.min(ratio * ratio);
    }
    let lost = |hessian: f64| penalty.l2 * hessian / (hessian + penalty.l2).max(f64::MIN_POSITIVE);
    Some(apart - least * (lost(penalty.min_weight) + lost(sums[1] - penalty.min_weight)))
}

/// The power of two in which the magnitudes add up to at most 2³⁰, which leaves room for rounding.
fn unit_of(values: &[f32]) -> f64 {
    let (blocks, rest) = values.as_chunks::<8>();
    let add = |sums: [f64; 8], block: &[f32; 8]| {
        std::array::from_fn(|lane| sums[lane] + f64::from(block[lane].abs()))
    };
    let lanes = blocks.iter().fold([0.0; 8], add);
    let total: f64 = lanes.into_iter().chain(rest.iter().map(|value| f64::from(value.abs()))).sum();
    2_f64.powi(total.max(1e-60).log2().ceil() as i32 - 30)
}

/// Adding 1.5·2⁵² leaves the nearest whole number in the low bits, with no call or branch.
#[inline]
fn round(value: f32, unit: f64) -> i32 {
    (f64::from(value) * unit.recip() + 6_755_399_441_055_744.0).to_bits() as i32
}

/// `low` is never negative, so sums of it do not borrow from `high`.
#[inline]
fn pack(high: i32, low: i32) -> Pair {
    (Pair::from(high) << 32) + Pair::from(low)
}

#[inline(always)]
pub(crate) fn unpack(pair: Pair) -> [i32; 2] {
    [(pair >> 32) as i32, pair as i32]
}

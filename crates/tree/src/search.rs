//! The best cuts of all nodes at one depth. A thread takes a few features through every node, so that
//! their columns stay in its cache.

use std::borrow::Cow;
use std::mem::take;
use std::ops::Range;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use ocellus_math::simd::prelude::*;
use ocellus_math::simd::{f32x16, i32x16};
use ocellus_math::vectorized;
use rayon::prelude::*;

use crate::Binned;
use crate::cuts::{AfterBins, AfterRows, MOST_PAIRWISE_ROWS, RowBins, Sums};
use crate::histogram::{BUNDLE, Histogram};
use crate::scan::{Highest, Lowest, NO_CUT, SplitGain, Visitor};
use crate::target::{Criterion, Entry, Pair};

/// A share of the work smaller than this many additions is not worth handing to another thread.
const LEAST_SHARE: usize = 40_000;

/// Rows whose bin is at most `bin` go left.
#[derive(Clone, Copy)]
pub struct Cut {
    pub feature: u32,
    pub bin: u32,
}

/// One node's part in a search.
pub struct Task<'a> {
    pub entries: Range<usize>,
    pub totals: Vec<Pair>,
    pub features: Cow<'a, [u32]>,
    pub method: Method,
    /// False for a leaf that is only counted for its sibling's sake.
    pub wanted: bool,
    /// Whether the histogram is kept for the next depth.
    pub kept: bool,
    gain: SplitGain,
    /// The bits of a high score that some thread has found. They only spare work: the winner is always scanned.
    best: AtomicU32,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Method {
    /// Compare all rows with all.
    Pairwise,
    /// Count a histogram.
    Count,
    /// Subtract the histogram of the task before from the one kept by this task of the last depth.
    Remainder(usize),
}

impl<'a> Task<'a> {
    /// A task that is wanted, by the method that is quickest for it alone.
    pub fn new(
        binned: &Binned,
        criterion: &Criterion,
        entries: Range<usize>,
        totals: Vec<Pair>,
        features: &'a [u32],
    ) -> Self {
        let rows = entries.len();
        let gain = SplitGain::new(criterion, &totals, rows);
        let few = (1..=MOST_PAIRWISE_ROWS).contains(&rows)
            && rows * rows <= binned.layout.slots() * (2 * gain.planes() - 1);
        let method = if few { Method::Pairwise } else { Method::Count };
        let (features, best) = (features.into(), AtomicU32::new(0));
        Self { entries, totals, features, method, wanted: true, kept: false, gain, best }
    }
}

/// Searches depth after depth of one tree.
pub struct Search<'a> {
    binned: &'a Binned,
    /// For each bundle of features, the histograms that the tasks of the last depth kept.
    kept: Vec<Vec<Histogram>>,
}

impl<'a> Search<'a> {
    /// For tasks with at most so many `features`.
    pub fn new(binned: &'a Binned, features: usize) -> Self {
        Self { binned, kept: (0..features.div_ceil(BUNDLE)).map(|_| Vec::new()).collect() }
    }

    /// The best cut of each task; of equals, the lowest of the earliest feature.
    pub fn best_cuts(&mut self, tasks: &[Task], entries: &[Entry]) -> Vec<Option<Cut>> {
        let level = Level { binned: self.binned, tasks, entries, only_winners: true };
        let bundles = self.score_level(&level);
        let mut histogram = Histogram::default();
        let best_cut = |(index, task): (usize, &Task)| {
            let scores = bundles.iter().flat_map(|scores| scores[index]).enumerate();
            let (position, score) =
                scores.fold((0, NO_CUT), |best, next| if next.1 > best.1 { next } else { best });
            let feature = *task.features.get(position).filter(|_| score > NO_CUT)?;
            let bin = vectorized!(simd => level.locate(simd, task, feature, score, &mut histogram));
            Some(Cut { feature, bin })
        };
        tasks.iter().enumerate().map(best_cut).collect()
    }

    /// The score of each feature's best cut: by bundle, then task, then feature.
    pub fn scores(&mut self, tasks: &[Task], entries: &[Entry]) -> Vec<Vec<[f32; BUNDLE]>> {
        self.score_level(&Level { binned: self.binned, tasks, entries, only_winners: false })
    }

    fn score_level(&mut self, level: &Level) -> Vec<Vec<[f32; BUNDLE]>> {
        let work: usize =
            level.tasks.iter().map(|task| task.entries.len() + self.binned.layout.slots()).sum();
        (self.kept.par_iter_mut().enumerate())
            .with_min_len(LEAST_SHARE.div_ceil(BUNDLE * work.max(1)))
            .map_init(Histogram::default, |histogram, (bundle, kept)| {
                vectorized!(simd => level.score_bundle(simd, bundle, kept, histogram))
            })
            .collect()
    }
}

struct Level<'a> {
    binned: &'a Binned,
    tasks: &'a [Task<'a>],
    entries: &'a [Entry],
    /// Whether a feature that is sure to lose may go without a score.
    only_winners: bool,
}

/// Room for scans to work in.
struct Scratch<S: Simd> {
    bins: RowBins,
    lefts: Vec<Sums<S>>,
}

impl Level<'_> {
    #[inline(always)]
    fn score_bundle<S: Simd>(
        &self,
        simd: S,
        bundle: usize,
        kept: &mut Vec<Histogram>,
        histogram: &mut Histogram,
    ) -> Vec<[f32; BUNDLE]> {
        let mut parents = take(kept);
        let mut scratch = Scratch { bins: RowBins::default(), lefts: Vec::new() };
        let mut scores = vec![[NO_CUT; BUNDLE]; self.tasks.len()];
        for (index, task) in self.tasks.iter().enumerate() {
            let features = task.features.chunks(BUNDLE).nth(bundle).unwrap_or_default();
            match task.method {
                Method::Pairwise => {}
                Method::Count => self.count(task, features, histogram),
                Method::Remainder(parent) => {
                    parents[parent].subtract(if self.tasks[index - 1].kept {
                        &kept[index - 1]
                    } else {
                        histogram
                    });
                    *histogram = take(&mut parents[parent]);
                }
            }
            for (position, &feature) in features.iter().enumerate().filter(|_| task.wanted) {
                if self.is_outdone(simd, task, histogram.feature(position)) {
                    continue;
                }
                let mut highest = Highest(f32x16::splat(simd, NO_CUT));
                self.scan(simd, task, feature, histogram.feature(position), &mut scratch, &mut highest);
                scores[index][position] = highest.0.reduce_max();
                if scores[index][position] > f32::from_bits(task.best.load(Relaxed)) {
                    task.best.store(scores[index][position].to_bits(), Relaxed);
                }
            }
            if task.kept {
                kept.resize_with(index, Histogram::default);
                kept.push(take(histogram));
            }
        }
        scores
    }

    #[inline(always)]
    fn is_outdone<S: Simd>(&self, simd: S, task: &Task, histogram: &[Pair]) -> bool {
        let (cuts, best) =
            (AfterBins::new(histogram, self.binned.layout), f32::from_bits(task.best.load(Relaxed)));
        self.only_winners && task.method != Method::Pairwise && !task.gain.may_reach(simd, &cuts, best)
    }

    /// The lowest bin whose cut has the `score` that a scan of `feature` gave.
    #[inline(always)]
    fn locate<S: Simd>(
        &self,
        simd: S,
        task: &Task,
        feature: u32,
        score: f32,
        histogram: &mut Histogram,
    ) -> u32 {
        if task.method != Method::Pairwise {
            self.count(task, &[feature], histogram);
        }
        let mut scratch = Scratch { bins: RowBins::default(), lefts: Vec::new() };
        let mut lowest = Lowest { score, bins: i32x16::splat(simd, i32::MAX) };
        self.scan(simd, task, feature, histogram.feature(0), &mut scratch, &mut lowest);
        lowest.bins.reduce_min() as u32
    }

    #[inline(always)]
    fn count(&self, task: &Task, features: &[u32], histogram: &mut Histogram) {
        histogram.count(self.binned, features, task.totals.len(), &self.entries[task.entries.clone()]);
    }

    /// A pairwise task has no use for `histogram`.
    #[inline(always)]
    fn scan<S: Simd>(
        &self,
        simd: S,
        task: &Task,
        feature: u32,
        histogram: &[Pair],
        scratch: &mut Scratch<S>,
        visitor: &mut impl Visitor<S>,
    ) {
        let layout = self.binned.layout;
        if task.method == Method::Pairwise {
            let entries = &self.entries[task.entries.clone()];
            let cuts = AfterRows::new(simd, entries, self.binned.slots(feature), layout, &mut scratch.bins);
            task.gain.scan(simd, &cuts, &mut scratch.lefts, visitor);
        } else {
            task.gain.scan(simd, &AfterBins::new(histogram, layout), &mut scratch.lefts, visitor);
        }
    }
}

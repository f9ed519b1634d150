//! The best cuts of all nodes at one depth. A thread takes a few features through every node, so that
//! their columns stay in its cache.

use std::borrow::Cow;
use std::mem::take;
use std::ops::Range;

use ocellus_math::simd::Simd;
use ocellus_math::vectorized;
use rayon::prelude::*;

use crate::Binned;
use crate::histogram::{BUNDLE, Histogram};
use crate::scan::{Cut, Cuts};
use crate::target::{Criterion, Entry, Pair};

/// A share of the work smaller than this many additions is not worth handing to another thread.
const LEAST_SHARE: usize = 40_000;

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

/// Searches depth after depth of one tree.
pub struct Search<'a> {
    binned: &'a Binned,
    criterion: Criterion,
    /// For each bundle of features, the histograms that the tasks of the last depth kept.
    kept: Vec<Vec<Histogram>>,
}

#[derive(Default)]
struct Scratch {
    histogram: Histogram,
    cuts: Cuts,
}

impl<'a> Search<'a> {
    /// For tasks with at most so many `features`.
    pub fn new(binned: &'a Binned, criterion: Criterion, features: usize) -> Self {
        Self { binned, criterion, kept: (0..features.div_ceil(BUNDLE)).map(|_| Vec::new()).collect() }
    }

    /// The best cut of each task; of equals, that of its earliest feature.
    pub fn best_cuts(&mut self, tasks: &[Task], entries: &[Entry]) -> Vec<Cut> {
        let bundles = self.cuts(tasks, entries);
        let best = |task: usize| bundles.iter().flat_map(|cuts| cuts[task]).fold(Cut::NONE, Cut::or_better);
        (0..tasks.len()).map(best).collect()
    }

    /// The best cut of each feature of a lone task that nothing follows.
    pub fn cuts_by_feature(
        binned: &Binned,
        criterion: Criterion,
        features: &[u32],
        entries: &[Entry],
    ) -> Vec<Cut> {
        let task = Task {
            entries: 0..entries.len(),
            totals: criterion.totals(entries),
            features: features.into(),
            method: Method::Count,
            wanted: true,
            kept: false,
        };
        let bundles = Search::new(binned, criterion, features.len()).cuts(&[task], entries);
        bundles.iter().flat_map(|cuts| cuts[0]).take(features.len()).collect()
    }

    /// By bundle, then task, then feature.
    fn cuts(&mut self, tasks: &[Task], entries: &[Entry]) -> Vec<Vec<[Cut; BUNDLE]>> {
        let level = Level { binned: self.binned, criterion: self.criterion, tasks, entries };
        let work: usize = tasks.iter().map(|task| task.entries.len() + self.binned.layout.slots()).sum();
        (self.kept.par_iter_mut().enumerate())
            .with_min_len(LEAST_SHARE.div_ceil(BUNDLE * work.max(1)))
            .map_init(Scratch::default, |scratch, (bundle, kept)| {
                vectorized!(simd => level.search_bundle(simd, bundle, kept, scratch))
            })
            .collect()
    }
}

struct Level<'a> {
    binned: &'a Binned,
    criterion: Criterion,
    tasks: &'a [Task<'a>],
    entries: &'a [Entry],
}

impl Level<'_> {
    #[inline(always)]
    fn search_bundle<S: Simd>(
        &self,
        simd: S,
        bundle: usize,
        kept: &mut Vec<Histogram>,
        scratch: &mut Scratch,
    ) -> Vec<[Cut; BUNDLE]> {
        let mut parents = take(kept);
        let mut found = vec![[Cut::NONE; BUNDLE]; self.tasks.len()];
        for (index, task) in self.tasks.iter().enumerate() {
            let features = task.features.chunks(BUNDLE).nth(bundle).unwrap_or_default();
            let entries = &self.entries[task.entries.clone()];
            match task.method {
                Method::Pairwise => {}
                Method::Count => scratch.histogram.count(self.binned, features, task.totals.len(), entries),
                Method::Remainder(parent) => {
                    let sibling =
                        if self.tasks[index - 1].kept { &kept[index - 1] } else { &scratch.histogram };
                    parents[parent].subtract(sibling);
                    scratch.histogram = take(&mut parents[parent]);
                }
            }
            if task.wanted {
                self.scan(simd, task, features, scratch, &mut found[index]);
            }
            if task.kept {
                kept.resize_with(index, Histogram::default);
                kept.push(take(&mut scratch.histogram));
            }
        }
        found
    }

    #[inline(always)]
    fn scan<S: Simd>(
        &self,
        simd: S,
        task: &Task,
        features: &[u32],
        scratch: &mut Scratch,
        found: &mut [Cut],
    ) {
        let Scratch { histogram, cuts } = scratch;
        let (layout, entries) = (self.binned.layout, &self.entries[task.entries.clone()]);
        for (position, &feature) in features.iter().enumerate() {
            if task.method == Method::Pairwise {
                cuts.after_rows(simd, entries, self.binned.slots(feature), layout, task.totals.len());
            } else {
                cuts.after_bins(simd, histogram.feature(position, features.len()), layout, &task.totals);
            }
            found[position] = cuts.best(simd, feature, &self.criterion, &task.totals);
        }
    }
}

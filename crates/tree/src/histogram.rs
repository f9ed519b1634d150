//! The sums of a node's rows by bin.

use std::array::from_fn;

use crate::Binned;
use crate::slots::{Table, column};
use crate::target::{Entry, Pair};

/// Features are counted this many at a time: they share the loads of a row, and their additions overlap.
pub const BUNDLE: usize = 4;

const CACHE_LINE: usize = 64;

/// The bytes of sums that stay in a core's nearest cache while rows stream through it.
const FIRST_CACHE: usize = 24 << 10;

/// Pairs by feature of a bundle, then plane, then slot.
#[derive(Default)]
pub struct Histogram {
    buffer: Vec<Pair>,
    /// The pairs begin here, at the start of a cache line, so that no vector of them straddles two.
    start: usize,
    per_feature: usize,
}

impl Histogram {
    /// Forgets what it held, and counts `entries` for up to [`BUNDLE`] features.
    pub fn count(&mut self, binned: &Binned, features: &[u32], planes: usize, entries: &[Entry]) {
        self.per_feature = planes * binned.layout.slots();
        let length = features.len() * self.per_feature;
        self.buffer.clear();
        self.buffer.reserve(length + CACHE_LINE / size_of::<Pair>());
        self.start = self.buffer.as_ptr().addr().wrapping_neg() % CACHE_LINE / size_of::<Pair>();
        self.buffer.resize(self.start, 0);
        let fits_cache = length * size_of::<Pair>() <= FIRST_CACHE;
        for features in features.chunks(if fits_cache { BUNDLE } else { BUNDLE / 2 }) {
            let first = self.buffer.len();
            self.buffer.resize(first + features.len() * self.per_feature, 0);
            let counter = Counter { entries, rows: binned.rows(), slots: binned.layout.slots() };
            match &binned.table {
                Table::Narrow(table) => counter.add(&mut self.buffer[first..], table, features),
                Table::Wide(table) => counter.add(&mut self.buffer[first..], table, features),
            }
        }
    }

    /// Turns a parent's histogram into that of the other child.
    #[inline(always)]
    pub fn subtract(&mut self, child: &Self) {
        for (sum, part) in self.buffer[self.start..].iter_mut().zip(&child.buffer[child.start..]) {
            *sum -= part;
        }
    }

    /// The planes of the feature at this position in the bundle, if one was counted there.
    #[inline(always)]
    pub fn feature(&self, position: usize) -> &[Pair] {
        let first = self.start + position * self.per_feature;
        self.buffer.get(first..first + self.per_feature).unwrap_or_default()
    }
}

#[derive(Clone, Copy)]
struct Counter<'a> {
    entries: &'a [Entry],
    rows: usize,
    slots: usize,
}

impl Counter<'_> {
    fn add<T: Copy + Into<usize>>(self, sums: &mut [Pair], table: &[T], features: &[u32]) {
        match (features, sums.len() == features.len() * self.slots) {
            (&[a, b, c, d], true) => self.add_to::<_, _, false>(sums, table, [a, b, c, d]),
            (&[a, b], true) => self.add_to::<_, _, false>(sums, table, [a, b]),
            (&[a, b, c, d], _) => self.add_to::<_, _, true>(sums, table, [a, b, c, d]),
            (&[a, b, c], _) => self.add_to::<_, _, true>(sums, table, [a, b, c]),
            (&[a, b], _) => self.add_to::<_, _, true>(sums, table, [a, b]),
            _ => self.add_to::<_, _, true>(sums, table, [features[0]]),
        }
    }

    /// Not inlined, so that the loop that most of training is spent in has the registers to itself.
    #[inline(never)]
    fn add_to<T: Copy + Into<usize>, const N: usize, const PLANES: bool>(
        self,
        sums: &mut [Pair],
        table: &[T],
        features: [u32; N],
    ) {
        let length = sums.len() / N;
        let mut parts = sums.chunks_exact_mut(length);
        let mut parts: [_; N] = from_fn(|_| &mut parts.next().unwrap_or_default()[..length]);
        let columns: [_; N] = from_fn(|position| column(table, features[position], self.rows));
        for &Entry { row, plane, pair } in self.entries {
            let start = if PLANES { plane as usize * self.slots } else { 0 };
            for (part, column) in parts.iter_mut().zip(columns) {
                part[start + column[row as usize].into()] += pair;
            }
        }
    }
}

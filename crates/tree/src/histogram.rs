//! The sums of a node's rows by bin.

use std::array::from_fn;

use crate::Binned;
use crate::target::{Entry, Pair};

/// Features are counted this many at a time: they share the loads of a row, and their additions overlap.
pub const BUNDLE: usize = 4;

const CACHE_LINE: usize = 64;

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
        self.buffer.resize(self.start + length, 0);
        let sums = &mut self.buffer[self.start..];
        match *features {
            [a, b, c, d] if planes == 1 => add::<_, false>(sums, binned, [a, b, c, d], entries),
            [a, b, c, d] => add::<_, true>(sums, binned, [a, b, c, d], entries),
            [a, b, c] => add::<_, true>(sums, binned, [a, b, c], entries),
            [a, b] => add::<_, true>(sums, binned, [a, b], entries),
            [a] => add::<_, true>(sums, binned, [a], entries),
            _ => {}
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

/// Not inlined, so that the loop that most of training is spent in has the registers to itself.
#[inline(never)]
fn add<const N: usize, const PLANES: bool>(
    sums: &mut [Pair],
    binned: &Binned,
    features: [u32; N],
    entries: &[Entry],
) {
    let (length, slots) = (sums.len() / N, binned.layout.slots());
    let mut parts = sums.chunks_exact_mut(length);
    let mut parts: [_; N] = from_fn(|_| &mut parts.next().unwrap_or_default()[..length]);
    let columns: [_; N] = from_fn(|position| binned.slots(features[position]));
    for &Entry { row, plane, pair } in entries {
        let start = if PLANES { plane as usize * slots } else { 0 };
        for (part, column) in parts.iter_mut().zip(columns) {
            part[start + usize::from(column[row as usize])] += pair;
        }
    }
}

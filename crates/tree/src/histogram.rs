//! The sums of a node's rows by bin.

use crate::Binned;
use crate::target::{Entry, Pair};

/// Features are counted this many at a time: they share the loads of a row, and their additions overlap.
pub const BUNDLE: usize = 4;

/// Pairs by feature of a bundle, then plane, then slot.
#[derive(Default)]
pub struct Histogram(Vec<Pair>);

impl Histogram {
    /// Forgets what it held, and counts `entries` for up to [`BUNDLE`] features.
    #[inline(always)]
    pub fn count(&mut self, binned: &Binned, features: &[u32], planes: usize, entries: &[Entry]) {
        let slots = binned.layout.slots();
        self.0.clear();
        self.0.resize(features.len() * planes * slots, 0);
        match features.try_into() {
            Ok(bundle) if planes == 1 => add::<BUNDLE, false>(&mut self.0, binned, bundle, entries),
            Ok(bundle) => add::<BUNDLE, true>(&mut self.0, binned, bundle, entries),
            Err(_) => {
                for (sums, &feature) in self.0.chunks_exact_mut(planes * slots).zip(features) {
                    add::<1, true>(sums, binned, [feature], entries);
                }
            }
        }
    }

    /// Turns a parent's histogram into that of the other child.
    #[inline(always)]
    pub fn subtract(&mut self, child: &Self) {
        self.0.iter_mut().zip(&child.0).for_each(|(sum, part)| *sum -= part);
    }

    /// The planes of one feature out of `features`.
    #[inline(always)]
    pub fn feature(&self, position: usize, features: usize) -> &[Pair] {
        let length = self.0.len() / features;
        &self.0[position * length..][..length]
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
    let mut parts: [_; N] = std::array::from_fn(|_| &mut parts.next().unwrap_or_default()[..length]);
    let columns: [_; N] = std::array::from_fn(|position| binned.slots(features[position]));
    for &Entry { row, plane, pair } in entries {
        let start = if PLANES { plane as usize * slots } else { 0 };
        for (part, column) in parts.iter_mut().zip(columns) {
            part[start + usize::from(column[row as usize])] += pair;
        }
    }
}

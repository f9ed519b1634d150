//! Where each row's bin lies in a histogram.

use rayon::prelude::*;

use crate::LANES;

/// A histogram is `steps` vectors long. Each lane holds a run of consecutive bins, so that running
/// sums add whole vectors and never cross lanes.
#[derive(Clone, Copy)]
pub struct Layout {
    pub steps: usize,
}

/// Slots by feature, then row. Bytes, where they are enough, halve the cache misses of deep trees.
pub enum Table {
    Narrow(Vec<u8>),
    Wide(Vec<u16>),
}

/// One feature's part of a [`Table`].
#[derive(Clone, Copy)]
pub enum Slots<'a> {
    Narrow(&'a [u8]),
    Wide(&'a [u16]),
}

impl Layout {
    #[inline]
    pub fn slots(self) -> usize {
        self.steps * LANES
    }

    fn slot(self, bin: usize) -> usize {
        bin % self.steps * LANES + bin / self.steps
    }

    #[inline(always)]
    pub fn bin(self, slot: u32) -> u32 {
        slot % LANES as u32 * self.steps as u32 + slot / LANES as u32
    }
}

impl Table {
    /// From each feature's bins for so many `rows`.
    pub fn new(columns: Vec<Vec<u16>>, rows: usize, layout: Layout) -> Self {
        let slots = (0..layout.slots()).map(|bin| layout.slot(bin));
        if layout.slots() <= 1 << u8::BITS {
            Self::Narrow(translate(columns, rows, &slots.map(|slot| slot as u8).collect::<Vec<_>>()))
        } else {
            Self::Wide(translate(columns, rows, &slots.map(|slot| slot as u16).collect::<Vec<_>>()))
        }
    }

    #[inline(always)]
    pub fn column(&self, feature: u32, rows: usize) -> Slots<'_> {
        match self {
            Self::Narrow(slots) => Slots::Narrow(column(slots, feature, rows)),
            Self::Wide(slots) => Slots::Wide(column(slots, feature, rows)),
        }
    }
}

#[inline(always)]
pub fn column<T>(table: &[T], feature: u32, rows: usize) -> &[T] {
    &table[feature as usize * rows..][..rows]
}

fn translate<T: Copy + Default + Send + Sync>(columns: Vec<Vec<u16>>, rows: usize, slots: &[T]) -> Vec<T> {
    let mut table = vec![T::default(); columns.len() * rows];
    table.par_chunks_mut(rows.max(1)).zip(columns).for_each(|(column, bins)| {
        column.iter_mut().zip(bins).for_each(|(slot, bin)| *slot = slots[usize::from(bin)]);
    });
    table
}

impl Slots<'_> {
    #[inline(always)]
    pub fn of(self, row: u32) -> u32 {
        match self {
            Self::Narrow(slots) => slots[row as usize].into(),
            Self::Wide(slots) => slots[row as usize].into(),
        }
    }
}

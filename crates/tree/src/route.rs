//! Sends the training rows down a tree by their bins, which lie closer together in memory than their values.

use ocellus_math::vectorized;
use rayon::prelude::*;

use crate::slots::{Layout, Slots};
use crate::tree::BROADCAST_SPLITS;
use crate::{Binned, Tree};

const CHUNK_ROWS: usize = 4096;

impl Binned {
    /// The leaf that each row reaches, whether or not the tree was grown on it.
    pub fn leaves(&self, tree: &Tree) -> Vec<u32> {
        let forks: Vec<_> = (tree.splits.iter())
            .map(|split| Fork {
                slots: self.slots(split.feature),
                layout: self.layout,
                bins_left: self.bins_up_to(split.feature, split.threshold),
                children: split.children,
            })
            .collect();
        let mut nodes = vec![0; self.rows()];
        nodes.par_chunks_mut(CHUNK_ROWS).enumerate().for_each(|(chunk, nodes)| {
            vectorized!(_ => descend(&forks, chunk * CHUNK_ROWS, nodes));
        });
        nodes
    }
}

/// A split in terms of bins.
struct Fork<'a> {
    slots: Slots<'a>,
    layout: Layout,
    bins_left: u32,
    children: [u32; 2],
}

/// Takes the rows from `first` on from the root to their leaves.
#[inline(always)]
fn descend(forks: &[Fork], first: usize, nodes: &mut [u32]) {
    for (fork, number) in forks.iter().take(BROADCAST_SPLITS).zip(0..) {
        match fork.slots {
            Slots::Narrow(slots) => fork.pass(number, &slots[first..], nodes),
            Slots::Wide(slots) => fork.pass(number, &slots[first..], nodes),
        }
    }
    if forks.len() > BROADCAST_SPLITS {
        for (node, row) in nodes.iter_mut().zip(first as u32..) {
            while let Some(fork) = forks.get(*node as usize) {
                *node = fork.child(fork.slots.of(row));
            }
        }
    }
    nodes.iter_mut().for_each(|node| *node -= forks.len() as u32);
}

impl Fork<'_> {
    /// Moves on the rows that are at this fork, whose `number` is given.
    #[inline(always)]
    fn pass<T: Copy + Into<u32>>(&self, number: u32, slots: &[T], nodes: &mut [u32]) {
        for (node, &slot) in nodes.iter_mut().zip(slots) {
            let child = self.child(slot.into());
            *node = if *node == number { child } else { *node };
        }
    }

    #[inline(always)]
    fn child(&self, slot: u32) -> u32 {
        let [left, right] = self.children;
        if self.layout.bin(slot) < self.bins_left { left } else { right }
    }
}

//! Sends many rows down a tree at once.

use std::array::from_fn;

use ndarray::ArrayView2;
use ocellus_math::simd::prelude::*;
use ocellus_math::simd::{f32x16, u32x16};

use crate::tree::BROADCAST_SPLITS;
use crate::{LANES, Tree};

pub const BLOCK_ROWS: usize = VECTORS * LANES;
const VECTORS: usize = 4;

/// Up to [`BLOCK_ROWS`] rows, feature by feature.
#[derive(Default)]
pub struct Block {
    columns: Vec<Column>,
    rows: usize,
}

#[derive(Clone, Copy)]
#[repr(align(64))]
struct Column([[f32; LANES]; VECTORS]);

impl Block {
    #[inline(always)]
    pub fn fill<S: Simd>(&mut self, simd: S, rows: ArrayView2<f32>) {
        let features = rows.ncols();
        self.rows = rows.nrows();
        self.columns.resize(features, Column([[0.0; LANES]; VECTORS]));
        let rows = rows.as_standard_layout();
        let values = rows.as_slice().expect("the layout is standard");
        for vector in 0..self.rows.div_ceil(LANES) {
            let rows: [_; LANES] =
                from_fn(|lane| &values[(vector * LANES + lane).min(self.rows - 1) * features..][..features]);
            let (tiles, rest) = self.columns.as_chunks_mut::<LANES>();
            for (index, tile) in tiles.iter_mut().enumerate() {
                let mut square = [f32x16::splat(simd, 0.0); LANES];
                for (line, row) in square.iter_mut().zip(&rows) {
                    *line = f32x16::from_slice(simd, &row[index * LANES..][..LANES]);
                }
                let square = shuffle(shuffle(shuffle(shuffle(square))));
                for (column, line) in tile.iter_mut().zip(&square) {
                    line.store_array(&mut column.0[vector]);
                }
            }
            for (column, feature) in rest.iter_mut().rev().zip((0..features).rev()) {
                column.0[vector] = from_fn(|lane| rows[lane][feature]);
            }
        }
    }

    /// Each row's leaf. Past the last row they are leaves too, but mean nothing.
    #[inline(always)]
    pub fn leaves<S: Simd>(&self, simd: S, tree: &Tree) -> [u32; BLOCK_ROWS] {
        let mut nodes = [u32x16::splat(simd, 0); VECTORS];
        for (split, number) in tree.splits.iter().take(BROADCAST_SPLITS).zip(0_u32..) {
            let (left, right) =
                (u32x16::splat(simd, split.children[0]), u32x16::splat(simd, split.children[1]));
            for (nodes, values) in nodes.iter_mut().zip(&self.columns[split.feature as usize].0) {
                let child = f32x16::load_array_ref(simd, values).simd_gt(split.threshold).select(right, left);
                *nodes = nodes.simd_eq(number).select(child, *nodes);
            }
        }
        let mut reached = [0; BLOCK_ROWS];
        for (nodes, reached) in nodes.iter().zip(reached.as_chunks_mut().0) {
            nodes.store_array(reached);
        }
        if tree.splits.len() > BROADCAST_SPLITS {
            self.walk(tree, &mut reached);
        }
        reached.iter_mut().for_each(|node| *node = node.saturating_sub(tree.splits.len() as u32));
        reached
    }

    /// Takes all unfinished rows a step at a time, so that no load or branch waits for the one before.
    fn walk(&self, tree: &Tree, nodes: &mut [u32; BLOCK_ROWS]) {
        let (mut walking, mut count) = ([0; BLOCK_ROWS], 0);
        for (row, &node) in nodes[..self.rows].iter().enumerate() {
            walking[count % BLOCK_ROWS] = row;
            count += usize::from((node as usize) < tree.splits.len());
        }
        while count > 0 {
            for index in 0..std::mem::take(&mut count) {
                let row = walking[index % BLOCK_ROWS] % BLOCK_ROWS;
                let split = &tree.splits[nodes[row] as usize];
                let value = self.columns[split.feature as usize].0.as_flattened()[row];
                nodes[row] = split.children[usize::from(value > split.threshold)];
                walking[count % BLOCK_ROWS] = row;
                count += usize::from((nodes[row] as usize) < tree.splits.len());
            }
        }
    }
}

/// A perfect shuffle of a square's values. Four of them transpose it.
#[inline(always)]
fn shuffle<S: Simd>(square: [f32x16<S>; LANES]) -> [f32x16<S>; LANES] {
    let mut shuffled = square;
    for line in 0..LANES / 2 {
        (shuffled[2 * line], shuffled[2 * line + 1]) = square[line].interleave(square[line + LANES / 2]);
    }
    shuffled
}

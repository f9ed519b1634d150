//! The measures between a fold's rows, computed on demand and in batches.
//!
//! The columns come in blocks: one per class, and a last one of held-out rows. A pair of classes asks only
//! for its own two blocks, and for little more than its support vectors' lines.

use std::iter::repeat_n;
use std::sync::Arc;

use ocellus_core::{ProblemSize, Training};
use ocellus_math::{Panels, row_slices};
use rayon::prelude::*;

use crate::Measure;
use crate::cache::{Cache, Line};
use crate::measure::{Batch, Columns};

/// The cache grows no further, whatever the budget.
const MOST_CACHE_BYTES: usize = 2 << 30;

/// What is shared between all solvers that use one measure on one fold. It affects only their speed.
pub struct Table {
    pub measure: Measure,
    /// The training rows of each class.
    pub members: Vec<Vec<usize>>,
    centre: Vec<f32>,
    /// Each with its number of columns.
    blocks: Vec<(Columns, usize)>,
    cache: Cache,
}

/// The bytes that a table needs, and those that its cache may take of the rest of `budget`.
pub fn bytes(size: ProblemSize, budget: usize) -> (usize, usize) {
    const BYTES_PER_SLOT: usize = 48;
    let columns = size.rows + size.held_out;
    let copy = columns * size.features * size_of::<f32>();
    let lines_in_use = columns * size.rows.min(crate::working_set::SIZE) * size_of::<f32>();
    let fixed = copy + lines_in_use + size.rows * (size.classes + 1) * BYTES_PER_SLOT;
    let everything = size.rows * columns * size_of::<f32>();
    (fixed, budget.saturating_sub(fixed).min(everything).min(MOST_CACHE_BYTES))
}

impl Table {
    pub fn new(measure: Measure, train: &Training, held_out: &[&[f32]], centre: &[f32]) -> Self {
        let rows = row_slices(train.rows);
        let mut members = vec![Vec::new(); train.classes];
        train.labels.iter().enumerate().for_each(|(row, label)| members[label.index()].push(row));
        let block = |rows: &[&[f32]]| (Columns::new(measure, rows, centre), rows.len());
        let mut blocks: Vec<_> = members.iter().map(|members| block(&pick(&rows, members))).collect();
        blocks.push(block(held_out));

        let (features, classes) = (centre.len(), train.classes);
        let size = ProblemSize { rows: rows.len(), held_out: held_out.len(), features, classes };
        let cache = Cache::new(rows.len() * blocks.len(), bytes(size, train.memory).1);
        Self { measure, members, centre: centre.to_vec(), blocks, cache }
    }

    pub fn held_out_block(&self) -> usize {
        self.members.len()
    }

    /// The line of a training row against a block, if it is at hand.
    pub fn cached(&self, row: usize, block: usize) -> Option<Line> {
        self.cache.get(self.key(row, block))
    }

    /// The lines of the `wanted` ones of the training `rows` against a block.
    pub fn lines(&self, rows: &[&[f32]], wanted: &[usize], block: usize) -> Vec<Line> {
        let mut lines: Vec<_> = wanted.iter().map(|&row| (row, None)).collect();
        loop {
            lines.iter_mut().for_each(|(row, line)| *line = line.take().or_else(|| self.cached(*row, block)));
            let mut missing: Vec<_> = lines.iter_mut().filter(|(_, line)| line.is_none()).collect();
            if missing.is_empty() {
                return lines.into_iter().filter_map(|(_, line)| line).collect();
            }
            let batch = Panels::batch_size(missing.len());
            missing.par_chunks_mut(batch).for_each(|missing| self.compute_unclaimed(rows, missing, block));
            // What is still missing, another thread is computing.
            std::thread::yield_now();
        }
    }

    /// Measures `rows` against `columns`, past the cache.
    pub fn between(&self, rows: &[&[f32]], columns: &[&[f32]]) -> Vec<Line> {
        if rows.is_empty() {
            return Vec::new();
        }
        let block = (Columns::new(self.measure, columns, &self.centre), columns.len());
        rows.par_chunks(Panels::batch_size(rows.len())).flat_map_iter(|rows| compute(&block, rows)).collect()
    }

    fn compute_unclaimed(&self, rows: &[&[f32]], missing: &mut [&mut (usize, Option<Line>)], block: usize) {
        let claims =
            missing.iter_mut().filter_map(|entry| Some((self.cache.claim(self.key(entry.0, block))?, entry)));
        let claims: Vec<_> = claims.collect();
        let claimed: Vec<_> = claims.iter().map(|(_, entry)| rows[entry.0]).collect();
        for ((claim, entry), line) in claims.into_iter().zip(compute(&self.blocks[block], &claimed)) {
            self.cache.offer(claim, &line);
            entry.1 = Some(line);
        }
    }

    fn key(&self, row: usize, block: usize) -> usize {
        row * self.blocks.len() + block
    }
}

pub fn pick<T: Copy>(items: &[T], positions: &[usize]) -> Vec<T> {
    positions.iter().map(|&position| items[position]).collect()
}

fn compute((columns, width): &(Columns, usize), rows: &[&[f32]]) -> Vec<Line> {
    let mut lines: Vec<Line> = rows.iter().map(|_| repeat_n(0.0, *width).collect()).collect();
    columns.measure(&Batch::new(rows), &mut lines.iter_mut().filter_map(Arc::get_mut).collect::<Vec<_>>());
    lines
}

//! Many rows against many vectors: the inner loops of matrix products and tables of distances.
//!
//! The layout and the register tile follow Goto and van de Geijn, "Anatomy of high-performance matrix
//! multiplication" (2008), except that only one side is packed.

use fearless_simd::prelude::*;
use ndarray::{Array2, ArrayView2, ArrayViewMut2, Axis, s};
use rayon::prelude::*;

use crate::{Aligned, vectorized};

/// The rows of a register tile.
pub(crate) const TILE_ROWS: usize = 6;
/// Enough rows to repay reading the panels from memory.
const BATCH: usize = 32 * TILE_ROWS;
/// The terms that are summed in registers; this much of a panel stays in the second-level cache.
const SPAN: usize = 512;

/// Vectors of one length, interleaved so that a row meets many of them at once.
///
/// Each result is summed in the same order wherever it lies, so it depends on its row and its vector only.
pub struct Panels {
    /// Each holds the first element of its vectors, then the second, and so on.
    panels: Vec<Aligned>,
    count: usize,
    length: usize,
}

impl Panels {
    /// Packs the rows of a view of any layout, on all threads.
    pub fn new(vectors: ArrayView2<f32>) -> Self {
        let blocks = vectors.axis_chunks_iter(Axis(0), Self::width()).into_par_iter();
        Self { panels: blocks.map(interleave).collect(), count: vectors.nrows(), length: vectors.ncols() }
    }

    /// Packs the vectors that `write` makes of `sources`, on all threads. Also returns its results.
    pub fn gather<T: Send>(
        sources: &[&[f32]],
        length: usize,
        write: impl Fn(&[f32], &mut [f32]) -> T + Sync,
    ) -> (Self, Vec<T>) {
        let pack = |sources: &[&[f32]]| {
            let mut block = Array2::zeros((sources.len(), length));
            let vectors = block.rows_mut().into_iter().filter_map(|vector| vector.into_slice());
            let results: Vec<_> =
                sources.iter().zip(vectors).map(|(source, vector)| write(source, vector)).collect();
            (interleave(block.view()), results)
        };
        let (panels, results): (_, Vec<_>) = sources.par_chunks(Self::width()).map(pack).unzip();
        (Self { panels, count: sources.len(), length }, results.into_iter().flatten().collect())
    }

    /// How many of `rows` to pass at once, so that each thread gets as many batches.
    pub fn batch_size(rows: usize) -> usize {
        let batches = rows.div_ceil(BATCH).next_multiple_of(rayon::current_num_threads());
        rows.div_ceil(batches.max(1)).max(1).next_multiple_of(TILE_ROWS)
    }

    /// Adds to `results[i][j]` the dot product of row `i` and vector `j`, on the calling thread.
    pub fn add_dots(&self, rows: &[&[f32]], results: &mut [&mut [f32]]) {
        vectorized!(simd => self.add_sums::<_, Product>(simd, rows, results));
    }

    /// The same for L1 distances.
    pub fn add_l1_distances(&self, rows: &[&[f32]], results: &mut [&mut [f32]]) {
        vectorized!(simd => self.add_sums::<_, Gap>(simd, rows, results));
    }

    /// The same for dot products where each element holds the bits of two `i16`. No sum may overflow `i32`.
    pub(crate) fn add_paired_dots(&self, rows: &[&[f32]], results: &mut [&mut [f32]]) {
        vectorized!(simd => self.add_sums::<_, PairedProduct>(simd, rows, results));
    }

    fn width() -> usize {
        vectorized!(simd => shape(simd)).1
    }

    #[inline(always)]
    fn add_sums<S: Simd, T: Term>(&self, simd: S, rows: &[&[f32]], results: &mut [&mut [f32]]) {
        assert!(rows.len() == results.len() && rows.iter().all(|row| row.len() == self.length));
        let (lanes, full_width) = shape(simd);
        for (panel, first) in self.panels.iter().zip((0..).step_by(full_width)) {
            let columns = first..self.count.min(first + full_width);
            let registers = columns.len().div_ceil(lanes);
            for (span, start) in panel.chunks(SPAN * registers * lanes).zip((0..).step_by(SPAN)) {
                for (rows, results) in rows.chunks(TILE_ROWS).zip(results.chunks_mut(TILE_ROWS)) {
                    let tile = Tile { rows, start, span, results, columns: columns.clone() };
                    match registers {
                        1 => tile.add::<S, T, 1>(simd),
                        2 => tile.add::<S, T, 2>(simd),
                        3 => tile.add::<S, T, 3>(simd),
                        _ => tile.add::<S, T, 4>(simd),
                    }
                }
            }
        }
    }
}

/// The lanes of a register and the vectors of a full panel, whose tile fills most of the registers.
#[inline(always)]
pub(crate) fn shape<S: Simd>(_: S) -> (usize, usize) {
    let has_32_registers = S::f32s::LEN == 16 || cfg!(target_arch = "aarch64");
    (S::f32s::LEN, S::f32s::LEN * if has_32_registers { 4 } else { 2 })
}

fn interleave(vectors: ArrayView2<f32>) -> Aligned {
    let (count, length) = vectors.dim();
    let width = count.next_multiple_of(vectorized!(simd => shape(simd)).0);
    let mut panel = Aligned::filled(width * length, 0.0);
    let lines = ArrayViewMut2::from_shape((length, width), &mut panel).expect("the panel has this size");
    copy(vectors.t(), lines.slice_move(s![.., ..count]));
    panel
}

/// Copies to rows that are contiguous. Strided rows go in runs, so that each cache line is read only once.
pub(crate) fn copy(from: ArrayView2<f32>, mut to: ArrayViewMut2<f32>) {
    let run = if from.strides()[1] == 1 { from.ncols().max(1) } else { 32 };
    for (from, mut to) in from.axis_chunks_iter(Axis(1), run).zip(to.axis_chunks_iter_mut(Axis(1), run)) {
        to.assign(&from);
    }
}

/// A few rows, from element `start` on, against one span of one panel.
struct Tile<'a, 'b> {
    rows: &'a [&'a [f32]],
    start: usize,
    span: &'a [f32],
    results: &'a mut [&'b mut [f32]],
    columns: std::ops::Range<usize>,
}

impl Tile<'_, '_> {
    #[inline(always)]
    fn add<S: Simd, T: Term, const REGISTERS: usize>(self, simd: S) {
        let lanes = S::f32s::LEN;
        // A short tile repeats its last row.
        let row = |at: usize| &self.rows[at.min(self.rows.len() - 1)][self.start..];
        let sums = tile_sums::<S, T, REGISTERS>(simd, row, self.span);
        for (results, sums) in self.results.iter_mut().zip(sums) {
            for (results, sum) in results[self.columns.clone()].chunks_mut(lanes).zip(sums) {
                add_vector(simd, results, T::total::<S>(sum));
            }
        }
    }
}

/// Adds as many lanes as there are `results`.
#[inline(always)]
pub(crate) fn add_vector<S: Simd>(simd: S, results: &mut [f32], vector: S::f32s) {
    if results.len() == S::f32s::LEN {
        (S::f32s::from_slice(simd, results) + vector).store_slice(results);
    } else {
        results.iter_mut().zip(vector.to_array()).for_each(|(result, lane)| *result += lane);
    }
}

/// The sums of the first terms of each `row` against the vectors of `span`.
#[inline(always)]
pub(crate) fn tile_sums<'a, S: Simd, T: Term, const REGISTERS: usize>(
    simd: S,
    row: impl Fn(usize) -> &'a [f32],
    span: &[f32],
) -> [[S::f32s; REGISTERS]; TILE_ROWS] {
    let lanes = S::f32s::LEN;
    let terms = span.len() / (REGISTERS * lanes);
    let mut rows: [&[f32]; TILE_ROWS] = [&[]; TILE_ROWS];
    for (at, terms_of_row) in rows.iter_mut().enumerate() {
        *terms_of_row = &row(at)[..terms];
    }
    sums_of::<S, T, REGISTERS>(simd, terms, |at, term| rows[at][term], span)
}

/// The same for rows whose `element(row, term)` may lie anywhere.
#[inline(always)]
pub(crate) fn sums_of<S: Simd, T: Term, const REGISTERS: usize>(
    simd: S,
    terms: usize,
    element: impl Fn(usize, usize) -> f32,
    span: &[f32],
) -> [[S::f32s; REGISTERS]; TILE_ROWS] {
    let lanes = S::f32s::LEN;
    let zero = S::f32s::splat(simd, 0.0);
    let mut sums = [[zero; REGISTERS]; TILE_ROWS];
    for (term, line) in (0..terms).zip(span.chunks_exact(REGISTERS * lanes)) {
        let mut vectors = [zero; REGISTERS];
        for (vector, values) in vectors.iter_mut().zip(line.chunks_exact(lanes)) {
            *vector = S::f32s::from_slice(simd, values);
        }
        for (at, sums) in sums.iter_mut().enumerate() {
            let value = S::f32s::splat(simd, element(at, term));
            for register in 0..REGISTERS {
                sums[register] = T::add::<S>(sums[register], value, vectors[register]);
            }
        }
    }
    sums
}

/// What a pair of elements adds to a sum.
pub(crate) trait Term {
    fn add<S: Simd>(sum: S::f32s, a: S::f32s, b: S::f32s) -> S::f32s;

    #[inline(always)]
    fn total<S: Simd>(sum: S::f32s) -> S::f32s {
        sum
    }
}

pub(crate) struct Product;

impl Term for Product {
    #[inline(always)]
    fn add<S: Simd>(sum: S::f32s, a: S::f32s, b: S::f32s) -> S::f32s {
        a.mul_add(b, sum)
    }
}

/// Its sums hold the bits of an `i32`.
pub(crate) struct PairedProduct;

impl Term for PairedProduct {
    #[inline(always)]
    fn add<S: Simd>(sum: S::f32s, a: S::f32s, b: S::f32s) -> S::f32s {
        let products = a.bitcast::<S::i16s>().pairwise_dot_product(b.bitcast::<S::i16s>());
        (sum.bitcast::<S::i32s>() + products).bitcast()
    }

    #[inline(always)]
    fn total<S: Simd>(sum: S::f32s) -> S::f32s {
        sum.bitcast::<S::i32s>().to_float()
    }
}

struct Gap;

impl Term for Gap {
    #[inline(always)]
    fn add<S: Simd>(sum: S::f32s, a: S::f32s, b: S::f32s) -> S::f32s {
        sum + (a - b).abs()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sums_are_exact_for_whole_numbers_at_every_ragged_edge() {
        for (rows, count, length) in [(1, 1, 1), (7, 17, 3), (13, 100, SPAN + 5), (6, 64, 70), (2, 0, 4)] {
            let vector =
                |seed: usize| (0..length).map(|at| ((seed * 7 + at * at) % 11) as f32).collect::<Vec<_>>();
            let all: Vec<_> = (0..rows + count).map(vector).collect();
            let all: Vec<_> = all.iter().map(Vec::as_slice).collect();
            let (rows, vectors) = all.split_at(rows);
            let (panels, _) =
                Panels::gather(vectors, length, |source, vector| vector.copy_from_slice(source));

            let mut table = vec![vec![0.0; count]; rows.len()];
            let mut results: Vec<_> = table.iter_mut().map(Vec::as_mut_slice).collect();
            panels.add_dots(rows, &mut results);
            panels.add_l1_distances(rows, &mut results);

            for (row, results) in rows.iter().zip(table) {
                let term = |(a, b): (&f32, &f32)| a * b + (a - b).abs();
                let expected: Vec<f32> =
                    vectors.iter().map(|vector| row.iter().zip(*vector).map(term).sum()).collect();
                assert_eq!(results, expected);
            }
        }
    }
}

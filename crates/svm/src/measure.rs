//! Dot products and distances between blocks of rows.

use ndarray::ArrayView2;
use ocellus_math::{Panels, dot, vectorized};
use rayon::prelude::*;

/// What a [`Kernel`](crate::Kernel) needs to know about two rows.
#[derive(Clone, Copy, Debug)]
pub enum Measure {
    /// Σ x·z
    Dot,
    /// Σ (x − z)²
    SquaredDistance,
    /// Σ |x − z|
    L1Distance,
    /// Any symmetric function, such as the χ² distance. It is called for one pair of rows at a time.
    Custom(fn(&[f32], &[f32]) -> f32),
}

impl Measure {
    pub(crate) fn is_same(self, other: Self) -> bool {
        match (self, other) {
            (Self::Custom(a), Self::Custom(b)) => std::ptr::fn_addr_eq(a, b),
            _ => std::mem::discriminant(&self) == std::mem::discriminant(&other),
        }
    }
}

/// Rows that are laid out for others to be measured against. A measure has the same bits whichever
/// other rows are on either side.
pub enum Columns {
    Dot(Panels),
    /// Distances come from dot products, which lose fewest digits around the data's `centre`.
    SquaredDistance {
        panels: Panels,
        centre: Vec<f32>,
        norms: Vec<f32>,
    },
    L1Distance(Panels),
    Custom {
        function: fn(&[f32], &[f32]) -> f32,
        rows: Vec<Vec<f32>>,
    },
}

impl Columns {
    pub fn new(measure: Measure, rows: &[&[f32]], centre: &[f32]) -> Self {
        let uncentred = || Panels::new(rows, &vec![0.0; centre.len()]);
        match measure {
            Measure::Dot => Self::Dot(uncentred()),
            Measure::SquaredDistance => Self::SquaredDistance {
                panels: Panels::new(rows, centre),
                centre: centre.to_vec(),
                norms: rows
                    .par_iter()
                    .with_min_len(64)
                    .map(|row| squared_norm(&centred(row, centre)))
                    .collect(),
            },
            Measure::L1Distance => Self::L1Distance(uncentred()),
            Measure::Custom(function) => {
                Self::Custom { function, rows: rows.iter().map(|row| row.to_vec()).collect() }
            }
        }
    }

    /// Fills `results`, which start at zero, with a line of measures for each row. Uses no other thread.
    pub fn measure(&self, rows: &[&[f32]], results: &mut [&mut [f32]]) {
        match self {
            Self::Dot(panels) => panels.add_dots(rows, results),
            Self::SquaredDistance { panels, centre, norms } => {
                let rows: Vec<_> = rows.iter().map(|row| centred(row, centre)).collect();
                panels.add_dots(&rows.iter().map(Vec::as_slice).collect::<Vec<_>>(), results);
                for (row, dots) in rows.iter().zip(results) {
                    dots_to_distances(dots, squared_norm(row), norms);
                }
            }
            Self::L1Distance(panels) => panels.add_l1_distances(rows, results),
            Self::Custom { function, rows: columns } => {
                for (row, results) in rows.iter().zip(results) {
                    results
                        .iter_mut()
                        .zip(columns)
                        .for_each(|(result, column)| *result = function(row, column));
                }
            }
        }
    }
}

/// The rows of a matrix in standard layout.
pub fn slices(rows: ArrayView2<'_, f32>) -> Vec<&[f32]> {
    let (values, length) = (rows.to_slice().expect("rows are in standard layout"), rows.ncols());
    (0..rows.nrows()).map(|row| &values[row * length..][..length]).collect()
}

fn centred(row: &[f32], centre: &[f32]) -> Vec<f32> {
    row.iter().zip(centre).map(|(value, centre)| value - centre).collect()
}

fn squared_norm(row: &[f32]) -> f32 {
    dot(row, row)
}

fn dots_to_distances(dots: &mut [f32], norm: f32, norms: &[f32]) {
    /// A distance below this share of the norms is rounding error: the rows are equal.
    const NOISE: f32 = 2e-6;
    vectorized!(_ => for (dot, other) in dots.iter_mut().zip(norms) {
        let distance = (norm + other) - 2.0 * *dot;
        *dot = if distance < NOISE * (norm + other) { 0.0 } else { distance };
    });
}

/// Even batches, as many for each thread. The size has no effect on any measure.
pub fn batch_size(rows: usize) -> usize {
    let batches = rows.div_ceil(Panels::BATCH).next_multiple_of(rayon::current_num_threads());
    rows.div_ceil(batches.max(1)).max(1).next_multiple_of(12)
}

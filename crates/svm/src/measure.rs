//! Dot products and distances between blocks of rows.

use std::cell::OnceCell;

use ocellus_math::{Panels, RoundedRows, SquaredDistances};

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
    SquaredDistance(SquaredDistances),
    L1Distance(Panels),
    Custom { function: fn(&[f32], &[f32]) -> f32, rows: Vec<Vec<f32>> },
}

/// Rows to measure, which are prepared once for all columns with the same centre.
pub struct Batch<'a> {
    rows: &'a [&'a [f32]],
    rounded: OnceCell<RoundedRows>,
}

impl<'a> Batch<'a> {
    pub fn new(rows: &'a [&'a [f32]]) -> Self {
        Self { rows, rounded: OnceCell::new() }
    }
}

impl Columns {
    /// `centre` is the mean training row.
    pub fn new(measure: Measure, rows: &[&[f32]], centre: &[f32]) -> Self {
        let panels = || Panels::gather(rows, centre.len(), |row, copy| copy.copy_from_slice(row)).0;
        match measure {
            Measure::Dot => Self::Dot(panels()),
            Measure::SquaredDistance => Self::SquaredDistance(SquaredDistances::new(rows, centre)),
            Measure::L1Distance => Self::L1Distance(panels()),
            Measure::Custom(function) => {
                Self::Custom { function, rows: rows.iter().map(|row| row.to_vec()).collect() }
            }
        }
    }

    /// Fills `results`, which start at zero, with a line of measures for each row. Uses no other thread.
    pub fn measure(&self, Batch { rows, rounded }: &Batch, results: &mut [&mut [f32]]) {
        match self {
            Self::Dot(panels) => panels.add_dots(rows, results),
            Self::SquaredDistance(distances) => {
                distances.measure(rounded.get_or_init(|| distances.round(rows)), results)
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

//! Feature values to small whole numbers, one column per feature.

use ndarray::{Array2, ArrayView2, Axis};
use ocellus_core::{Error, Result};
use rayon::prelude::*;

use crate::LANES;
use crate::slots::{Layout, Slots, Table};

pub const MOST_BINS: usize = 1 << 16;

/// Columns are copied out of the rows this many at a time, so that each cache line is read once.
const STRIP: usize = 32;

/// Training rows with each value replaced by its bin. A feature with no more distinct values than
/// bins loses nothing; any other gets bins that hold about equally many rows.
pub struct Binned {
    pub(crate) table: Table,
    pub(crate) layout: Layout,
    /// By feature, the lowest and highest value in each bin.
    ranges: Vec<Vec<[f32; 2]>>,
    rows: usize,
}

/// One feature, binned.
struct Column {
    bins: Vec<u16>,
    ranges: Vec<[f32; 2]>,
}

impl Binned {
    /// `rows` are finite, and `max_bins` is from 2 to [`MOST_BINS`].
    pub fn new(rows: ArrayView2<f32>, max_bins: usize) -> Self {
        Self::from_columns(Column::all(rows, |values| Column::of_floats(values, max_bins)), rows.nrows())
    }

    /// The same for bytes, without sorting. A byte `x` goes left where `f32::from(x) <= threshold`.
    pub fn from_bytes(rows: Array2<u8>, max_bins: usize) -> Self {
        let (columns, count) =
            (Column::all(rows.view(), |values| Column::of_bytes(values, max_bins)), rows.nrows());
        // The table takes their place in memory.
        drop(rows);
        Self::from_columns(columns, count)
    }

    fn from_columns(columns: Vec<Column>, rows: usize) -> Self {
        let (bins, ranges): (Vec<_>, Vec<_>) =
            columns.into_iter().map(|column| (column.bins, column.ranges)).unzip();
        let layout = Layout { steps: ranges.iter().map(Vec::len).fold(1, usize::max).div_ceil(LANES) };
        Self { table: Table::new(bins, rows, layout), layout, ranges, rows }
    }

    pub fn rows(&self) -> usize {
        self.rows
    }

    pub fn features(&self) -> usize {
        self.ranges.len()
    }

    pub fn all_features(&self) -> Vec<u32> {
        (0..self.features() as u32).collect()
    }

    #[inline(always)]
    pub(crate) fn slots(&self, feature: u32) -> Slots<'_> {
        self.table.column(feature, self.rows)
    }

    /// How many bins begin at or below `threshold`.
    pub(crate) fn bins_up_to(&self, feature: u32, threshold: f32) -> u32 {
        self.ranges[feature as usize].partition_point(|[lowest, _]| *lowest <= threshold) as u32
    }

    /// The value midway between two bins.
    pub(crate) fn threshold(&self, feature: u32, left: u32, right: u32) -> f32 {
        let ranges = &self.ranges[feature as usize];
        let (below, above) = (ranges[left as usize][1], ranges[right as usize][0]);
        // Neighbouring floats have nothing between them.
        Some(below.midpoint(above)).filter(|middle| *middle < above).unwrap_or(below)
    }
}

/// Refuses a `max_bin` setting that rows cannot be binned with.
pub fn check_max_bin(max_bin: usize) -> Result<()> {
    Error::require((2..=MOST_BINS).contains(&max_bin), "max_bin", &format!("from 2 to {MOST_BINS}"))
}

fn columns_of<T: Copy + Default>(strip: ArrayView2<T>) -> Vec<Vec<T>> {
    let mut columns = vec![Vec::with_capacity(strip.nrows()); strip.ncols()];
    for tile in strip.axis_chunks_iter(Axis(0), 64) {
        for (column, values) in columns.iter_mut().zip(tile.columns()) {
            column.extend((0..values.len()).map(|row| values[row]));
        }
    }
    columns
}

impl Column {
    fn all<T: Copy + Default + Sync>(rows: ArrayView2<T>, bin: impl Fn(&[T]) -> Self + Sync) -> Vec<Self> {
        let strips = rows.axis_chunks_iter(Axis(1), STRIP).into_par_iter();
        strips.flat_map_iter(|strip| columns_of(strip).into_iter().map(|values| bin(&values))).collect()
    }

    fn of_floats(values: &[f32], max_bins: usize) -> Self {
        let mut sorted: Vec<u64> =
            values.iter().zip(0..).map(|(&value, row)| u64::from(sort_key(value)) << 32 | row).collect();
        sorted.sort_unstable_by_key(|item| (item >> 32) as u32);
        let runs = || sorted.chunk_by(|a, b| a >> 32 == b >> 32);
        let row = |item: u64| item as u32 as usize;
        let mut filling = Filling::new(values.len(), runs().count(), max_bins);
        let mut bins = vec![0; values.len()];
        for run in runs() {
            let bin = filling.place(values[row(run[0])], run.len());
            run.iter().for_each(|&item| bins[row(item)] = bin);
        }
        Self { bins, ranges: filling.ranges }
    }

    fn of_bytes(values: &[u8], max_bins: usize) -> Self {
        let mut counts = [0; 256];
        values.iter().for_each(|&value| counts[usize::from(value)] += 1);
        let present = || (0..256).filter(|&value| counts[value] > 0);
        let mut filling = Filling::new(values.len(), present().count(), max_bins);
        let mut bins = [0; 256];
        present().for_each(|value| bins[value] = filling.place(value as f32, counts[value]));
        Self { bins: values.iter().map(|&value| bins[usize::from(value)]).collect(), ranges: filling.ranges }
    }
}

/// Bits that sort as the floats do. Adding zero makes the two zeros one.
fn sort_key(value: f32) -> u32 {
    let bits = (value + 0.0).to_bits();
    bits ^ ((bits.cast_signed() >> 31).cast_unsigned() | 1 << 31)
}

/// Deals ascending distinct values into bins. Each bin aims at an equal share of the rows still to
/// come, so that one very common value does not use up the others' bins.
struct Filling {
    ranges: Vec<[f32; 2]>,
    rows_left: usize,
    values_left: usize,
    bins_left: usize,
    room: usize,
}

impl Filling {
    fn new(rows: usize, values: usize, bins: usize) -> Self {
        Self { ranges: Vec::new(), rows_left: rows, values_left: values, bins_left: bins, room: 0 }
    }

    fn place(&mut self, value: f32, rows: usize) -> u16 {
        let overflows = 2 * self.room <= rows || self.values_left <= self.bins_left;
        match self.ranges.last_mut() {
            Some([_, highest]) if !overflows || self.bins_left == 0 => *highest = value,
            _ => {
                self.room = (self.rows_left + self.bins_left / 2) / self.bins_left;
                self.bins_left -= 1;
                self.ranges.push([value; 2]);
            }
        }
        self.room = self.room.saturating_sub(rows);
        self.rows_left -= rows;
        self.values_left -= 1;
        (self.ranges.len() - 1) as u16
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn few_distinct_values_get_a_bin_each() {
        let column = Column::of_floats(&[2.0, -0.0, -1.5, 0.0, 2.0, 2.0, 2.0, 2.0], 3);
        assert_eq!(column.bins, [2, 1, 0, 1, 2, 2, 2, 2]);
    }

    #[test]
    fn a_common_value_leaves_the_other_bins_to_the_rest() {
        let values: Vec<u8> = (0..1000).map(|row| if row < 910 { 0 } else { (row - 909) as u8 }).collect();
        let ranges = Column::of_bytes(&values, 4).ranges;
        assert_eq!(ranges, [[0.0, 0.0], [1.0, 30.0], [31.0, 60.0], [61.0, 90.0]]);
    }
}

//! Dividing a picture into a grid of regions of nearly equal size.

use std::ops::Range;

use ndarray::{ArrayView2, s};
use ocellus_core::{Error, Result};

/// Checks the setting `grid`, the number of regions along a side.
pub fn check(grid: usize) -> Result<()> {
    Error::require((1..=64).contains(&grid), "grid", "from 1 to 64")
}

/// The `parts` runs that share out `0..size`.
pub fn runs(size: usize, parts: usize) -> impl Iterator<Item = Range<usize>> + Clone {
    (0..parts).map(move |part| size * part / parts..size * (part + 1) / parts)
}

/// Writes into `row`, region after region, the share of the region's pixels that have each code.
pub fn histograms(codes: ArrayView2<u32>, grid: usize, row: &mut [f32]) {
    let bins = row.len() / (grid * grid);
    let regions = runs(codes.nrows(), grid).flat_map(|rows| {
        runs(codes.ncols(), grid).map(move |columns| codes.slice_move(s![rows.clone(), columns]))
    });
    // Neighbours often have one code, and counting them apart spares each the wait for the last.
    let mut counts = vec![[0u32; 4]; bins];
    for (region, shares) in regions.zip(row.chunks_exact_mut(bins)) {
        counts.fill([0; 4]);
        for line in region.rows() {
            for (x, &code) in line.to_slice().expect("codes have standard layout").iter().enumerate() {
                counts[code as usize][x % 4] += 1;
            }
        }
        for (share, counts) in shares.iter_mut().zip(&counts) {
            *share = counts.iter().sum::<u32>() as f32 / region.len() as f32;
        }
    }
}

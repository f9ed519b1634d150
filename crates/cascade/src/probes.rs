//! What the trees may test: the features, and differences between features that tend to move together.
//!
//! Such a difference cancels what the two share, as neighbouring cells share their lighting, which a test
//! of one feature cannot do. Correlation finds the neighbours without knowing how a row is laid out.

use ndarray::{Array2, ArrayView2, Axis, Zip};
use ocellus_core::random::generator;
use ocellus_tree::{Binned, Split};
use rand::RngExt;
use rand::seq::index::sample;
use rayon::prelude::*;

use crate::trees::{Probe, Test};

/// Correlations and ranges are estimated from this many rows.
const SAMPLED_ROWS: usize = 1000;
/// Only so many features, drawn at random, take part in differences.
const MOST_PAIRED: usize = 2048;
pub const PAIRING_BYTES: usize = size_of::<f32>() * MOST_PAIRED * (MOST_PAIRED + 3 * SAMPLED_ROWS);
/// A feature is paired with one of this many that are most like it.
const PARTNERS: usize = 32;
const BINS: usize = 64;

pub struct Probes {
    probes: Vec<Probe>,
    scales: Vec<Scale>,
}

/// Maps a probe's usual range to the levels of a byte.
#[derive(Clone, Copy)]
struct Scale {
    lowest: f32,
    levels_per_unit: f32,
}

impl Probes {
    pub fn new(rows: ArrayView2<f32>, differences: usize, seed: u64) -> Self {
        let drawn =
            sample(&mut generator(seed, "probe rows", 0), rows.nrows(), rows.nrows().min(SAMPLED_ROWS));
        let rows = rows.select(Axis(0), &drawn.into_vec());
        let mut probes: Vec<_> = (0..rows.ncols() as u32).map(|feature| Probe(feature, feature)).collect();
        if differences > 0 && rows.ncols() > 1 {
            probes.extend(correlated_pairs(rows.view(), differences, seed));
        }
        let scale = |probe: &Probe| {
            let (first, second) = (rows.column(probe.0 as usize), rows.column(probe.1 as usize));
            Scale::spanning((&first - &second * probe.factor()).to_vec())
        };
        Self { scales: probes.par_iter().map(scale).collect(), probes }
    }

    /// Each row's levels, with a column per probe.
    pub fn binned(&self, rows: ArrayView2<f32>) -> Binned {
        let mut levels = Array2::zeros((rows.nrows(), self.probes.len()));
        Zip::from(levels.rows_mut()).and(rows.rows()).par_for_each(|levels, row| {
            let (levels, row) = levels.into_slice().zip(row.to_slice()).expect("rows have standard layout");
            for ((level, probe), scale) in levels.iter_mut().zip(&self.probes).zip(&self.scales) {
                *level = ((probe.of(row) - scale.lowest) * scale.levels_per_unit) as u8;
            }
        });
        Binned::from_bytes(levels, BINS)
    }

    /// The test on rows that a split on [levels](Self::binned) stands for.
    pub fn test(&self, split: &Split) -> Test {
        let (probe, scale) = (self.probes[split.feature as usize], self.scales[split.feature as usize]);
        Test { probe, threshold: scale.lowest + (split.threshold.floor() + 1.0) / scale.levels_per_unit }
    }
}

impl Scale {
    /// Covers all but the most extreme of `values`, which then share the first and the last level.
    fn spanning(mut values: Vec<f32>) -> Self {
        let (extreme, last) = (values.len() / 400, values.len() - 1);
        let [lowest, highest] =
            [extreme, last - extreme].map(|rank| *values.select_nth_unstable_by(rank, f32::total_cmp).1);
        Self { lowest, levels_per_unit: 255.0 / (highest - lowest).max(1e-6 * lowest.abs()).max(1e-20) }
    }
}

fn correlated_pairs(rows: ArrayView2<f32>, count: usize, seed: u64) -> Vec<Probe> {
    let features =
        sample(&mut generator(seed, "paired features", 0), rows.ncols(), rows.ncols().min(MOST_PAIRED));
    let features = features.into_vec();
    let mut centred = rows.select(Axis(1), &features);
    centred -= &centred.mean_axis(Axis(0)).expect("there are rows");
    let scatter = ocellus_math::product(centred.t(), centred.view());
    // Pairs of features are few where features are, and repeats would only cost time.
    let count = count.min(features.len() * PARTNERS.min(features.len() - 1));
    let pair = |index: usize| {
        let first = index % features.len();
        // The correlation, less where the two spread differently and so would not cancel.
        let likeness = |other: usize| {
            scatter[[first, other]] / (scatter[[first, first]] + scatter[[other, other]] + 1e-30)
        };
        let others = (0..features.len()).filter(|&other| other != first);
        let mut others: Vec<_> = others.map(|other| (likeness(other), other)).collect();
        let rank = generator(seed, "partner", index as u64).random_range(0..PARTNERS.min(others.len()));
        let (_, second) =
            *others.select_nth_unstable_by(rank, |a, b| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1))).1;
        Probe(features[first] as u32, features[second] as u32)
    };
    (0..count).into_par_iter().map(pair).collect()
}

//! A few vectors that lie near all of many.
//!
//! PatchCore (Roth and others, 2022) adds the farthest vector, one at a time. Here the rows stream past in rounds, and each
//! round adds its share of them, drawn with a weight of d⁴ for a distance d from those chosen so far. That takes one matrix
//! product for each row, and memory for the chosen ones only.

use std::ops::Range;

use itertools::Itertools;
use ndarray::{Array2, ArrayView2};
use ocellus_artifact::Rounded;
use ocellus_core::{Result, generator};
use rand::RngExt;
use rayon::prelude::*;

use crate::Bank;

const ROUNDS: usize = 32;

pub struct CoreSet {
    pub bank: Bank,
    /// For each vector, the item and the row that it is. They are in rising order.
    origins: Vec<(usize, usize)>,
}

/// Up to `size` of the unit rows of the `items`, which rise, and should be unlike their neighbours in that order.
pub fn core_set(
    items: &[usize],
    rows_of: &(dyn Fn(usize) -> Result<Array2<f32>> + Sync),
    size: usize,
    seed: u64,
) -> Result<CoreSet> {
    let (mut bank, mut origins) = (Bank::default(), Vec::new());
    let rounds = items.chunks(items.len().div_ceil(ROUNDS).max(1));
    for (round, done) in rounds.clone().zip(1..) {
        let quota = size * done / rounds.len() - origins.len();
        // The least of these keys make a weighted sample (Efraimidis and Spirakis, 2006).
        let keys = |&item: &usize| {
            let mut random = generator(seed, "core set", item as u64);
            let key = |(row, distance): (usize, f32)| {
                (-random.random::<f64>().ln() / f64::from(distance.max(1e-6)).powi(4), item, row)
            };
            let keys = bank.distances(rows_of(item)?.view()).into_iter().enumerate().map(key);
            Ok(keys.k_smallest_by(quota, |a, b| a.0.total_cmp(&b.0)).collect_vec())
        };
        let keys = round.par_iter().map(keys).collect::<Result<Vec<_>>>()?.into_iter().flatten();
        let chosen = keys.k_smallest_by(quota, |a, b| a.0.total_cmp(&b.0));
        let chosen = chosen.map(|(_, item, row)| (item, row)).sorted().collect_vec();
        let vectors = |of_item: &[(usize, usize)]| {
            let rows = rows_of(of_item[0].0)?;
            Ok(of_item.iter().map(|&(_, row)| Rounded::new(&rows.row(row).to_vec(), 8)).collect_vec())
        };
        bank.extend(
            chosen.par_chunk_by(|a, b| a.0 == b.0).map(vectors).collect::<Result<Vec<_>>>()?.concat(),
        );
        origins.extend(chosen);
    }
    // Laid out as after loading.
    Ok(CoreSet { bank: Bank::new(bank.into_vectors()), origins })
}

impl CoreSet {
    /// The distances of `rows`, each from all vectors but those with an origin in a range, such as that of its own group.
    pub fn held_out_distances(
        &self,
        rows: ArrayView2<f32>,
        own: &(dyn Fn(usize) -> Range<(usize, usize)> + Sync),
    ) -> Vec<f32> {
        let position = |origin| self.origins.partition_point(|other| *other < origin);
        self.bank.distances_without(rows, &|row| position(own(row).start)..position(own(row).end))
    }

    /// With the vectors of these items only.
    #[must_use]
    pub fn of_items(self, is_kept: impl Fn(usize) -> bool) -> Self {
        let all = self.bank.into_vectors().into_iter().zip(self.origins);
        let (vectors, origins) = all.filter(|(_, (item, _))| is_kept(*item)).unzip();
        Self { bank: Bank::new(vectors), origins }
    }
}

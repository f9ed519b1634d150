//! Whether a picture is like any that a classifier was trained on.

use std::f32::consts::LN_2;

use itertools::Itertools;
use ndarray::{Array2, ArrayView2, Axis, aview1};
use ocellus_artifact::{Floats, pack, stored, unpack};
use ocellus_core::{FileError, Part, Result, Sample, Value};
use ocellus_neighbours::{Bank, core_set, to_unit_length};
use rayon::prelude::*;

const VERSION: u32 = 1;
/// The most that a bank adds to a model file, and the most vectors that it has.
const BANK_BYTES: usize = 2 << 20;
const MOST_VECTORS: usize = 2000;
/// The core set takes rows so many at a time.
const ITEM: usize = 16;
/// The most rows that the bank is chosen from, and whose distances are measured.
const MOST_ROWS: usize = 8000;
/// This share of held-out pictures counts as wholly familiar.
const FAMILIAR: f32 = 0.99;
/// With fewer groups, their distances say too little of the next picture's.
const LEAST_GROUPS: usize = 5;

/// Training rows, and how far from them those of other such pictures lie.
pub struct Familiarity {
    /// The mean training row. Distances are by the angle around it.
    centre: Floats,
    bank: Bank,
    /// Familiarity is 1 up to this distance, and beyond it halves with every `half_life`.
    reach: f32,
    half_life: f32,
}
stored! { Familiarity { centre: Floats, bank: Bank, reach: f32, half_life: f32 } }

impl Familiarity {
    pub(crate) const PART: &str = "familiarity";
    /// It stays above this, so that the classes keep their order.
    const LEAST: f32 = 1e-3;

    /// From a row for each of the `samples`, if they are enough.
    pub fn fit(rows: ArrayView2<f32>, samples: &[&Sample], seed: u64) -> Result<Option<Self>> {
        let (order, groups) = Sample::by_group(samples, seed);
        if groups.iter().dedup().count() < LEAST_GROUPS {
            return Ok(None);
        }
        let centre = Floats(rows.mean_axis(Axis(0)).expect("there are rows").to_vec());
        let step = order.len().div_ceil(MOST_ROWS);
        let order = order.into_iter().step_by(step).collect_vec();
        let rows_of = |item: usize| {
            around(&centre, rows.select(Axis(0), &order[ITEM * item..order.len().min(ITEM * (item + 1))]))
        };
        let items = (0..order.len().div_ceil(ITEM)).collect_vec();
        let size = (BANK_BYTES / rows.ncols()).clamp(100, MOST_VECTORS);
        let set = core_set(&items, &|item| Ok(rows_of(item)), size, seed)?;

        let origin = |place: usize| (place.div_ceil(step) / ITEM, place.div_ceil(step) % ITEM);
        let held_out = |item: usize| {
            let own = |row: usize| &groups[(ITEM * item + row) * step];
            set.held_out_distances(rows_of(item).view(), &|row| origin(own(row).start)..origin(own(row).end))
        };
        let mut distances: Vec<_> = items.into_par_iter().flat_map_iter(held_out).collect();
        distances.sort_by(f32::total_cmp);
        let quantile = |share: f32| distances[(share * distances.len() as f32) as usize];
        let (reach, half_life) =
            (quantile(FAMILIAR), ((quantile(FAMILIAR) - quantile(0.5)) / 8.0).max(0.005));
        Ok(Some(Self { centre, bank: set.bank, reach, half_life }))
    }

    /// From 0 to 1 for each row.
    pub(crate) fn of(&self, rows: Array2<f32>) -> Result<Vec<f64>> {
        let features = [self.centre.0.len(), self.bank.features()];
        (features == [rows.ncols(); 2]).ok_or_else(|| FileError::DamagedPart { part: Self::PART.into() })?;
        let familiarity =
            |distance: f32| ((self.reach - distance) / self.half_life).exp2().clamp(Self::LEAST, 1.0);
        let distances = self.bank.distances(around(&self.centre, rows).view());

        Ok(distances.into_iter().map(|distance| familiarity(distance).into()).collect())
    }

    /// The same for one row, as nodes of a graph.
    pub(crate) fn export<'g>(&self, row: Value<'g>) -> Value<'g> {
        let distance = self.bank.export((row - row.graph.floats(&self.centre.0)).unit_length());
        ((distance - self.reach) * (-LN_2 / self.half_life)).min(0.0).unary("Exp").max(Self::LEAST)
    }

    pub(crate) fn save(&self) -> Part {
        pack(Self::PART, VERSION, self)
    }

    pub(crate) fn load(part: &Part) -> Result<Self> {
        let loaded: Self = unpack(part, VERSION)?;
        (loaded.reach.is_finite() && loaded.half_life > 0.0).then_some(loaded).ok_or_else(|| part.damaged())
    }
}

fn around(centre: &Floats, mut rows: Array2<f32>) -> Array2<f32> {
    rows -= &aview1(&centre.0);
    to_unit_length(&mut rows);
    rows
}

//! Whether a picture is like any that a classifier was trained on.

use std::f32::consts::LN_2;

use itertools::Itertools;
use ndarray::{Array2, ArrayView2, Axis, aview1, s};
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
/// In lengths of the way from the median of the held-out distances to their 99th percentile. Hardly one in a thousand lies
/// beyond the reach.
const REACH: f32 = 1.5;
const HALF_LIFE: f32 = 0.125;
/// With fewer groups, their distances say too little of the next picture's.
const LEAST_GROUPS: usize = 5;

/// Training rows, and how far from them those of other such pictures lie.
pub struct Familiarity {
    viewpoint: Viewpoint,
    bank: Bank,
    /// Familiarity is 1 up to this distance, and beyond it halves with every `half_life`.
    reach: f32,
    half_life: f32,
}
stored! { Familiarity { viewpoint: Viewpoint, bank: Bank, reach: f32, half_life: f32 } }

/// Distances are angles as seen from above the mean training row, in one more dimension. So both a row's direction and its
/// length count.
struct Viewpoint {
    centre: Floats,
    /// The usual distance of a training row from the centre.
    height: f32,
}
stored! { Viewpoint { centre: Floats, height: f32 } }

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
        let (viewpoint, step) = (Viewpoint::above(rows), order.len().div_ceil(MOST_ROWS));
        let order = order.into_iter().step_by(step).collect_vec();
        let rows_of = |item: usize| {
            viewpoint
                .directions(rows.select(Axis(0), &order[ITEM * item..order.len().min(ITEM * (item + 1))]))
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
        let way = (quantile(0.99) - quantile(0.5)).max(0.25 * quantile(0.5)).max(0.01);
        let (reach, half_life) = (quantile(0.5) + REACH * way, HALF_LIFE * way);
        Ok(Some(Self { viewpoint, bank: set.bank, reach, half_life }))
    }

    /// From 0 to 1 for each row.
    pub(crate) fn of(&self, rows: Array2<f32>) -> Result<Vec<f64>> {
        (self.viewpoint.centre.0.len() == rows.ncols())
            .ok_or_else(|| FileError::DamagedPart { part: Self::PART.into() })?;
        let familiarity =
            |distance: f32| ((self.reach - distance) / self.half_life).exp2().clamp(Self::LEAST, 1.0);
        let distances = self.bank.distances(self.viewpoint.directions(rows).view());
        Ok(distances.into_iter().map(|distance| familiarity(distance).into()).collect())
    }

    /// The same for one row, as nodes of a graph.
    pub(crate) fn export<'g>(&self, row: Value<'g>) -> Value<'g> {
        let (graph, Viewpoint { centre, height }) = (row.graph, &self.viewpoint);
        let direction =
            Value::concat(&[row - graph.floats(&centre.0), graph.floats(&[*height])], 0).unit_length();
        let distance = self.bank.export(direction);
        ((distance - self.reach) * (-LN_2 / self.half_life)).min(0.0).unary("Exp").max(Self::LEAST)
    }

    pub(crate) fn save(&self) -> Part {
        pack(Self::PART, VERSION, self)
    }

    pub(crate) fn load(part: &Part) -> Result<Self> {
        let loaded: Self = unpack(part, VERSION)?;
        let fits = loaded.bank.features() == loaded.viewpoint.centre.0.len() + 1;
        (fits && loaded.reach.is_finite() && loaded.half_life > 0.0)
            .then_some(loaded)
            .ok_or_else(|| part.damaged())
    }
}

impl Viewpoint {
    fn above(rows: ArrayView2<f32>) -> Self {
        let centre = rows.mean_axis(Axis(0)).expect("there are rows");
        let lengths = rows.outer_iter().map(|row| (&row - &centre).pow2().sum().sqrt());
        let height = lengths.sorted_by(f32::total_cmp).nth(rows.nrows() / 2).expect("there are rows");
        Self { centre: Floats(centre.to_vec()), height: height.max(1e-6) }
    }

    fn directions(&self, rows: Array2<f32>) -> Array2<f32> {
        let mut directions = Array2::from_elem((rows.nrows(), rows.ncols() + 1), self.height);
        directions.slice_mut(s![.., ..-1]).assign(&(rows - aview1(&self.centre.0)));
        to_unit_length(&mut directions);
        directions
    }
}

//! A memory bank: unit vectors in 8 bits, and the search for the nearest of them.

use std::ops::Range;

use ndarray::{Array2, ArrayView2, Axis};
use ocellus_artifact::Rounded;
use ocellus_core::Value;
use ocellus_math::{Int8Matrix, Int8Panels, dot};
use rayon::prelude::*;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

/// So many rows meet so many vectors at a time, which stay in one core's cache.
const BAND: usize = 96;
const BLOCK: usize = 512;

#[derive(Default)]
pub struct Bank {
    vectors: Vec<Rounded>,
    /// Each with the position of its first vector.
    blocks: Vec<(usize, Int8Panels)>,
}

impl Bank {
    /// A distance is the mean over so many neighbours, so that one stray vector vouches for nothing.
    pub const NEIGHBOURS: usize = 3;

    /// The vectors are whole, and of one length.
    pub(crate) fn new(vectors: Vec<Rounded>) -> Self {
        let mut bank = Self::default();
        bank.extend(vectors);
        bank
    }

    pub(crate) fn extend(&mut self, vectors: Vec<Rounded>) {
        let first = self.len();
        self.blocks.par_extend(vectors.par_chunks(BLOCK).enumerate().map(|(index, block)| {
            let matrix = Int8Matrix::new(table(block).view());
            (first + index * BLOCK, Int8Panels::new(&matrix, &vec![0.0; block.len()]))
        }));
        self.vectors.extend(vectors);
    }

    pub(crate) fn into_vectors(self) -> Vec<Rounded> {
        self.vectors
    }

    pub fn len(&self) -> usize {
        self.vectors.len()
    }

    pub fn is_empty(&self) -> bool {
        self.vectors.is_empty()
    }

    /// The length of a vector.
    pub fn features(&self) -> usize {
        self.vectors.first().map_or(0, Rounded::length)
    }

    /// [`distances`](Self::distances) as nodes of a graph. The last axis goes.
    pub fn export<'g>(&self, rows: Value<'g>) -> Value<'g> {
        let (mut values, mut steps) = (Vec::new(), Vec::new());
        for vector in table(&self.vectors).rows() {
            let step = vector.fold(f32::MIN_POSITIVE, |most, value| value.abs().max(most)) / 127.0;
            values.extend(vector.iter().map(|value| ((value / step).round() as i8).cast_unsigned()));
            steps.push(step);
        }
        let cosines = rows.dot(rows.graph.quantized(values, &steps).transpose(&[1, 0]));
        (-cosines.greatest(Self::NEIGHBOURS)[0].reduce("ReduceMean", -1) + 1.0).max(0.0)
    }

    /// For each of the unit `rows`, one less its mean cosine with the nearest vectors. It depends on no other row.
    pub fn distances(&self, rows: ArrayView2<f32>) -> Vec<f32> {
        self.distances_without(rows, &|_| 0..0)
    }

    /// The same, where each row is denied some of the vectors. With none left, its distance is 1.
    pub(crate) fn distances_without(
        &self,
        rows: ArrayView2<f32>,
        denied: &(dyn Fn(usize) -> Range<usize> + Sync),
    ) -> Vec<f32> {
        let of_band = |(index, band): (usize, ArrayView2<f32>)| {
            ocellus_core::check_interrupt();
            let mut best = vec![[f32::NEG_INFINITY; Self::NEIGHBOURS]; band.nrows()];
            let denied: Vec<_> = (index * BAND..).take(band.nrows()).map(denied).collect();
            for (first, panels) in &self.blocks {
                let cosines = panels.apply(band, &|_| ());
                for ((cosines, best), denied) in cosines.outer_iter().zip(&mut best).zip(&denied) {
                    let cosines = cosines.to_slice().expect("rows are in standard layout");
                    let inside = |at: usize| at.saturating_sub(*first).min(cosines.len());
                    keep_best(best, &cosines[..inside(denied.start)]);
                    keep_best(best, &cosines[inside(denied.end)..]);
                }
            }
            best.into_iter().map(|best| {
                let found = &best[..best.partition_point(|cosine| cosine.is_finite())];
                (1.0 - found.iter().sum::<f32>() / found.len().max(1) as f32).max(0.0)
            })
        };
        rows.axis_chunks_iter(Axis(0), BAND).into_par_iter().enumerate().flat_map_iter(of_band).collect()
    }
}

/// `best` is in falling order. Few values enter it, so a run of them is tested at once.
fn keep_best(best: &mut [f32; Bank::NEIGHBOURS], values: &[f32]) {
    const LAST: usize = Bank::NEIGHBOURS - 1;
    for run in values.chunks(32) {
        if run.iter().fold(false, |any, &value| any | (value > best[LAST])) {
            for &value in run {
                best.iter_mut().fold(value, |value, kept| {
                    let lesser = value.min(*kept);
                    *kept = value.max(*kept);
                    lesser
                });
            }
        }
    }
}

fn table(vectors: &[Rounded]) -> Array2<f32> {
    let mut values = Vec::new();
    vectors.iter().for_each(|vector| vector.extend_with(0..vector.length(), &mut values));
    let shape = (vectors.len(), values.len() / vectors.len().max(1));
    Array2::from_shape_vec(shape, values).expect("the vectors have one length")
}

/// A row of zeros stays as it is.
pub fn to_unit_length(rows: &mut Array2<f32>) {
    for row in rows.outer_iter_mut().filter_map(|row| row.into_slice()) {
        let factor = dot(row, row).sqrt().max(1e-12).recip();
        row.iter_mut().for_each(|value| *value *= factor);
    }
}

impl Serialize for Bank {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.vectors.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Bank {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let vectors = Vec::<Rounded>::deserialize(deserializer)?;
        let length = vectors.first().map_or(0, Rounded::length);
        let is_sound = length > 0 && vectors.iter().all(|it| it.length() == length && it.is_whole());
        is_sound.then(|| Self::new(vectors)).ok_or_else(|| de::Error::custom("the vectors do not agree"))
    }
}

//! Samples' pictures and rows, through the cache.

use itertools::Itertools;
use ndarray::{Array2, ArrayView1};
use ocellus_artifact::{Cache, Floats, ItemCache, Rounded};
use ocellus_classifier::{Classifier, Leaf, Prediction, View};
use ocellus_core::{Digest, Picture, Prepare, Result, Sample};
use ocellus_dataset::{Source, prepared};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::progress;
use crate::samples::pick;

/// Pixels and rows are made and stored in batches of about this size.
pub const BATCH_BYTES: usize = 24 << 20;

#[derive(Clone, Copy)]
pub struct Loader<'a> {
    pub source: &'a Source,
    pub cache: &'a dyn Cache,
}

impl Loader<'_> {
    pub fn pictures(&self, samples: &[&Sample], steps: &[Prepare]) -> Result<Vec<Picture>> {
        prepared(self.source, samples, steps, self.cache)
    }

    /// A row for every view of the first sample, then for every view of the second, and so on.
    pub fn rows(&self, leaf: &Leaf, samples: &[&Sample], views: &[View]) -> Result<Array2<f32>> {
        let mut table = Array2::zeros((samples.len() * views.len(), leaf.extractor.features()));
        self.visit_rows(leaf, samples, views, |position, row| table.row_mut(position).assign(&row))?;
        Ok(table)
    }

    /// Hands `take` each of those rows with its position, without holding them all.
    pub fn visit_rows(
        &self,
        leaf: &Leaf,
        samples: &[&Sample],
        views: &[View],
        mut take: impl FnMut(usize, ArrayView1<f32>),
    ) -> Result<()> {
        let row_bytes = (leaf.shape.values() + leaf.extractor.features()) * size_of::<f32>();
        let batch = (BATCH_BYTES / row_bytes).max(32).next_multiple_of(views.len());
        let count = samples.len() * views.len();
        let bar = progress::bar("features", count);
        let mut loaded = Loaded::default();
        let mut compute = |positions: &[usize]| {
            let span = positions[0] / views.len()..positions[positions.len() - 1] / views.len() + 1;
            let pictures =
                loaded.cover(self, leaf, samples, positions.iter().map(|at| at / views.len()), span)?;
            let rows = positions.iter().map(|position| {
                let (sample, view) = (position / views.len(), position % views.len());
                (pictures.get(sample), Some(samples[sample].digest), &views[view])
            });
            leaf.describe(&rows.collect_vec())
        };
        let mut take = |position, row: ArrayView1<f32>| {
            take(position, row);
            bar.inc(u64::from(position % 16 == 0) * 16);
        };

        let Some(identity) = leaf.identity.filter(|_| !leaf.cheap) else {
            for positions in (0..count).collect_vec().chunks(batch) {
                let rows = compute(positions)?;
                positions.iter().zip(rows.rows()).for_each(|(&position, row)| take(position, row));
            }
            return Ok(());
        };
        let view_keys = views.iter().map(|view| Digest::of_value(view).to_u64()).collect_vec();
        let keys =
            samples.iter().cartesian_product(view_keys).map(|(sample, view)| sample.digest.child(view));
        ItemCache::new(self.cache, &identity).visit(
            &keys.collect_vec(),
            batch,
            |positions| {
                Ok(compute(positions)?
                    .outer_iter()
                    .into_par_iter()
                    .map(|row| Row::new(row.to_vec(), leaf.bits))
                    .collect())
            },
            |position, row: Row| take(position, ArrayView1::from(&row.into_values())),
        )
    }

    /// What a classifier says of each sample.
    pub fn predictions(&self, classifier: &Classifier, samples: &[&Sample]) -> Result<Vec<Prediction>> {
        let batches = samples.chunks(classifier.batch_size());
        batches
            .map(|batch| {
                classifier.predict_described(batch.len(), &|leaf, views| self.rows(leaf, batch, views))
            })
            .flatten_ok()
            .collect()
    }
}

/// A row as the cache holds it.
#[derive(Clone, Serialize, Deserialize)]
enum Row {
    Exact(Floats),
    Rounded(Rounded),
}

impl Row {
    /// The leaf has rounded the values to `bits`, so nothing is lost.
    fn new(values: Vec<f32>, bits: Option<u8>) -> Self {
        match bits {
            Some(bits) => Self::Rounded(Rounded::new(&values, bits)),
            None => Self::Exact(Floats(values)),
        }
    }

    fn into_values(self) -> Vec<f32> {
        match self {
            Self::Exact(Floats(values)) => values,
            Self::Rounded(rounded) => rounded.values().expect("stored whole"),
        }
    }
}

/// The pictures of a stretch of samples. A batch of rows may need only a few dozen pictures, and the
/// cache reads them by the thousand, so those of the next batches are kept too.
#[derive(Default)]
struct Loaded {
    samples: Vec<usize>,
    pictures: Vec<Picture>,
}

impl Loaded {
    fn cover(
        &mut self,
        loader: &Loader,
        leaf: &Leaf,
        samples: &[&Sample],
        needed: impl Iterator<Item = usize>,
        span: std::ops::Range<usize>,
    ) -> Result<&Self> {
        let mut needed = needed.dedup().collect_vec();
        if needed.iter().any(|sample| self.samples.binary_search(sample).is_err()) {
            if needed.len() == span.len() {
                needed.extend(span.end..samples.len().min(span.start + BATCH_BYTES / leaf.shape.values()));
            }
            self.pictures.clear();
            self.pictures = loader.pictures(&pick(samples, &needed), leaf.loading_steps())?;
            // They all have one shape, or they would not have been given.
            leaf.admit(&self.pictures[0])
                .map_err(|error| error.at(loader.source.locate(&samples[needed[0]].path)))?;
            self.samples = needed;
        }
        Ok(self)
    }

    fn get(&self, sample: usize) -> &Picture {
        &self.pictures[self.samples.partition_point(|&other| other < sample)]
    }
}

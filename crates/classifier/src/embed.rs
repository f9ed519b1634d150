//! The features of pictures, without a model on them.

use itertools::Itertools;
use ndarray::{Array2, Axis};
use ocellus_core::{Picture, Prepare, Result};
use rayon::prelude::*;

use crate::{Chain, View};

/// Pictures for each thread at a time.
const BATCH: usize = 16;

impl Chain {
    /// A row for each input, which `load` turns into a picture with the given steps applied.
    pub fn embed_each<T: Sync>(
        &self,
        inputs: &[T],
        load: impl Fn(&T, &[Prepare]) -> Result<Picture> + Sync,
    ) -> Result<Array2<f32>> {
        let view = View::default();
        let rows_of = |batch: &[T]| {
            self.rows(&|leaf| {
                let admitted = |input| {
                    let picture = load(input, leaf.loading_steps())?;
                    leaf.admit(&picture).map(|()| picture)
                };
                let pictures: Vec<_> = batch.par_iter().map(admitted).collect::<Result<_>>()?;
                leaf.describe(&pictures.iter().map(|picture| (picture, None, &view)).collect_vec())
            })
        };
        let mut batches = inputs.chunks(BATCH * rayon::current_num_threads());
        let mut rows = rows_of(batches.next().unwrap_or_default())?;
        for batch in batches {
            rows.append(Axis(0), rows_of(batch)?.view()).expect("rows have one length");
        }
        Ok(rows)
    }
}

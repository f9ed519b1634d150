//! Filters learned from patches by whitening and spherical k-means (Coates and Ng, 2012).
//!
//! With whitened patches z, the atoms d of length 1 maximise Σ max_k (d_k · z)². Each round gives every
//! patch to the atom of its greatest |d · z|, and moves that atom by (d · z) z.

use ndarray::{Array1, Array2, ArrayView2, Axis};
use ocellus_artifact::stored;
use ocellus_core::Result;
use ocellus_math::product;
use rayon::prelude::*;

use crate::decompose::eigen;
use crate::planar::flat_mut;
use crate::vector::normalize;

const ROUNDS: usize = 8;
/// This share of the mean variance is added to each, so that whitening does not blow up noise.
const WHITENING_FLOOR: f32 = 0.1;

/// The response to a patch x is `filters · x + offsets`; over the training patches its variance is 1.
pub struct Atoms {
    pub filters: Array2<f32>,
    pub offsets: Array1<f32>,
}
stored! { Atoms { filters: Array2<f32>, offsets: Array1<f32> } }

impl Atoms {
    /// `patches` are rows in random order, and at least `count` in number.
    pub fn learn(patches: Array2<f32>, count: usize) -> Result<Self> {
        let mean = patches.mean_axis(Axis(0)).expect("there are patches");
        let centred = patches - &mean;
        let whitening = whitening(centred.view())?;
        let white = product(centred.view(), whitening.view());
        let mut atoms = white.select(Axis(0), &Vec::from_iter(0..count));
        normalize_rows(&mut atoms);
        for _ in 0..ROUNDS {
            improve(&mut atoms, white.view());
        }
        let responses = product(white.view(), atoms.t());
        let variance =
            responses.fold(0.0, |sum, &value| sum + f64::from(value * value)) / responses.len() as f64;
        let filters = product(atoms.view(), whitening.t()) / (variance.sqrt() as f32).max(1e-6);
        Ok(Self { offsets: -filters.dot(&mean), filters })
    }
}

fn whitening(centred: ArrayView2<f32>) -> Result<Array2<f32>> {
    let (variances, axes) = eigen((product(centred.t(), centred) / centred.nrows() as f32).view())?;
    let floor = WHITENING_FLOOR * variances.iter().sum::<f32>() / variances.len() as f32 + 1e-9;
    Ok(axes / variances.iter().map(|variance| (variance + floor).sqrt()).collect::<Array1<f32>>())
}

fn improve(atoms: &mut Array2<f32>, white: ArrayView2<f32>) {
    let strongest = |responses: ndarray::ArrayView1<f32>| {
        let pairs = responses.iter().copied().enumerate();
        pairs.fold((0, 0.0f32), |best, next| if next.1.abs() > best.1.abs() { next } else { best })
    };
    let responses = product(white, atoms.t());
    let choices: Vec<_> = responses.outer_iter().into_par_iter().map(strongest).collect();
    for (patch, (atom, response)) in white.outer_iter().zip(choices) {
        atoms.row_mut(atom).scaled_add(response, &patch);
    }
    normalize_rows(atoms);
}

fn normalize_rows(rows: &mut Array2<f32>) {
    let width = rows.ncols();
    flat_mut(rows).chunks_exact_mut(width).for_each(normalize);
}

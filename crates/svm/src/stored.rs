//! A machine as a model file holds it.

use std::borrow::Cow;
use std::ops::Range;

use ocellus_artifact::{Floats, Rounded, pack, unpack, unpack_any};
use ocellus_core::{Part, Result};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::Coefficients;

pub const NAME: &str = "svm";
const VERSION: u32 = 2;

#[derive(Serialize, Deserialize)]
pub struct Saved<V = Vectors> {
    pub kernel: String,
    pub coefficients: Coefficients,
    /// The mean training row.
    pub centre: Floats,
    /// One per class.
    pub supports: Vec<Support<V>>,
    /// One per pair of classes.
    pub biases: Vec<f32>,
    /// The training rows that became support vectors, the weightiest first.
    pub support_rows: Vec<u32>,
}

/// The support vectors of one class.
#[derive(Serialize, Deserialize)]
pub struct Support<V = Vectors> {
    pub count: usize,
    pub vectors: V,
    /// For each other class, a factor per vector.
    pub beta: Floats,
}

#[derive(Serialize, Deserialize)]
pub enum Vectors {
    Exact(Floats),
    /// Each less the centre.
    Rounded(Vec<Rounded>),
}

impl Saved {
    pub fn load(part: &Part) -> Result<Self> {
        unpack_any(part, &[from_version_1])
    }

    pub fn save(&self) -> Part {
        pack(NAME, VERSION, self)
    }
}

/// Version 1 had exact vectors only.
fn from_version_1(part: &Part) -> Result<Part> {
    let Saved::<Floats> { kernel, coefficients, centre, supports, biases, support_rows } = unpack(part, 1)?;
    let support =
        |Support { count, vectors, beta }| Support { count, vectors: Vectors::Exact(vectors), beta };
    let supports = supports.into_iter().map(support).collect();
    Ok(Saved { kernel, coefficients, centre, supports, biases, support_rows }.save())
}

impl Vectors {
    pub fn new(rows: &[&[f32]], centre: &[f32], bits: Option<u8>) -> Self {
        let Some(bits) = bits else { return Self::Exact(Floats(rows.concat())) };
        let round = |row: &&[f32]| {
            Rounded::new(&row.iter().zip(centre).map(|(a, b)| a - b).collect::<Vec<_>>(), bits)
        };
        Self::Rounded(rows.par_iter().map(round).collect())
    }

    /// These vectors, one after the other, if they are there and have the centre's length.
    pub fn get(&self, vectors: Range<usize>, centre: &[f32]) -> Option<Cow<'_, [f32]>> {
        match self {
            Self::Exact(Floats(values)) => {
                values.get(vectors.start * centre.len()..vectors.end * centre.len()).map(Cow::from)
            }
            Self::Rounded(rows) => {
                let restore = |row: &Rounded| {
                    let mut values = row.values().filter(|values| values.len() == centre.len())?;
                    values.iter_mut().zip(centre).for_each(|(value, centre)| *value += centre);
                    Some(values)
                };
                Some(rows.get(vectors)?.par_iter().map(restore).collect::<Option<Vec<_>>>()?.concat().into())
            }
        }
    }
}

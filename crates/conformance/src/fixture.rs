//! Small problems with a peer's answers, as `bench/fixtures/learners.py` writes them.

use ndarray::Array2;
use ocellus_core::{ClassId, Training};
use serde::{Deserialize, Deserializer};

/// Training rows, and what a peer made of them in each `Case`.
#[derive(Deserialize)]
pub struct Fixture<Case> {
    #[serde(rename = "pixels", deserialize_with = "from_bytes")]
    pub rows: Array2<f32>,
    pub labels: Vec<ClassId>,
    pub weights: Vec<f32>,
    pub cases: Vec<Case>,
}

impl<Case> Fixture<Case> {
    pub fn training(&self) -> Training<'_> {
        let classes = self.labels.iter().map(|label| label.index() + 1).max().unwrap_or(0);
        let Self { rows, labels, weights, .. } = self;
        Training { rows: rows.view(), labels, weights, classes, seed: 0, memory: 1 << 30 }
    }
}

fn from_bytes<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Array2<f32>, D::Error> {
    let rows = Vec::<Vec<u8>>::deserialize(deserializer)?;
    Ok(Array2::from_shape_fn((rows.len(), rows[0].len()), |(row, at)| f32::from(rows[row][at]) / 255.0))
}

//! Rows that a peer has left as `.npy` files, for the same fit on our side.

use anyhow::{Context, Result};
use ndarray_npy::read_npy;
use ocellus::core::{ClassId, Explanation, Model, Params, Scores, Training, most_probable, probabilities};
use ocellus::ndarray::{Array1, Array2};

use crate::rig::Desk;

/// Rows in two classes.
pub struct Examples {
    pub rows: Array2<f32>,
    labels: Vec<ClassId>,
}

impl Examples {
    pub fn read(desk: &Desk, name: &str) -> Result<Self> {
        let labels: Array1<u32> = read_npy(desk.path(&format!("{name}-labels.npy")))?;
        let rows = read_npy(desk.path(&format!("{name}-rows.npy")))?;
        Ok(Self { rows, labels: labels.into_iter().map(ClassId).collect() })
    }

    pub fn fit(&self, family: &str, params: &Params) -> Result<Box<dyn Model>> {
        let weights = &vec![1.0; self.labels.len()];
        let (rows, labels) = (self.rows.view(), &self.labels);
        let train = Training { rows, labels, weights, classes: 2, seed: 1, memory: 2 << 30 };
        Ok(ocellus::registry().family(family)?.fit(params, &train)?)
    }

    pub fn accuracy(&self, scores: &Scores) -> f64 {
        let right =
            scores.outer_iter().zip(&self.labels).filter(|(row, label)| most_probable(*row) == **label);
        right.count() as f64 / self.labels.len() as f64
    }

    pub fn objective(&self, model: &dyn Model, l1: f64, l2: f64) -> Result<f64> {
        let table = probabilities(&model.scores(self.rows.view())?, 1.0);
        let loss: f64 =
            table.outer_iter().zip(&self.labels).map(|(row, label)| -row[label.index()].ln()).sum();
        let weights = model.explain().into_iter().find_map(|explanation| match explanation {
            Explanation::FeatureMaps { maps, .. } => Some(maps.concat()),
            _ => None,
        });
        let weights = weights.context("the model shows no weights")?.into_iter().map(f64::from);
        Ok(loss + weights.map(|weight| l1 * weight.abs() + l2 * weight * weight / 2.0).sum::<f64>())
    }
}

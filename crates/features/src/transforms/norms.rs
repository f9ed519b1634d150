//! Transforms that learn nothing, and even out the sizes of values or of rows.

use ndarray::{Array2, ArrayView2};
use ocellus_core::{Result, Value};
use serde::{Deserialize, Serialize};

use super::{Reshape, change_rows};
use crate::step::{NoSettings, Step};
use crate::vector::normalize;

/// The square root of each value, with its sign. Between histograms it gives the Hellinger distance.
#[derive(Serialize, Deserialize)]
pub struct SquareRoot;

impl Step for SquareRoot {
    const NAME: &'static str = "sqrt";
    type Settings = NoSettings;
}

impl Reshape for SquareRoot {
    fn fit(_: NoSettings, _: ArrayView2<f32>, _: u64) -> Result<Self> {
        Ok(Self)
    }

    fn apply(&self, rows: Array2<f32>) -> Array2<f32> {
        change_rows(rows, |row| row.iter_mut().for_each(|value| *value = value.abs().sqrt().copysign(*value)))
    }

    fn export<'g>(&self, rows: Value<'g>) -> Value<'g> {
        rows.unary("Abs").unary("Sqrt") * rows.unary("Sign")
    }
}

/// Scales each row to a Euclidean length of 1. A row of zeros stays as it is.
#[derive(Serialize, Deserialize)]
pub struct UnitLength;

impl Step for UnitLength {
    const NAME: &'static str = "unit_length";
    type Settings = NoSettings;
}

impl Reshape for UnitLength {
    fn fit(_: NoSettings, _: ArrayView2<f32>, _: u64) -> Result<Self> {
        Ok(Self)
    }

    fn apply(&self, rows: Array2<f32>) -> Array2<f32> {
        change_rows(rows, normalize)
    }

    fn export<'g>(&self, rows: Value<'g>) -> Value<'g> {
        rows.unit_length()
    }
}

//! The settings of one candidate.

use ndarray::{Array2, ArrayView2, Axis};
use ocellus_artifact::Rounded;
use ocellus_core::{Error, Params, Result};
use rayon::prelude::*;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::Coefficients;

/// A support vector machine.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    /// `rbf` (the default), `laplacian`, `linear` or `poly`.
    pub kernel: String,
    /// The price of a margin violation, 1 by default. Higher values follow the training rows more closely.
    pub c: f64,
    /// How narrow the kernel is: a number, or "scale" (the default) for 1 / (features · variance).
    gamma: Option<Gamma>,
    /// `gamma` as a multiple of "scale", which suits features of any size and range.
    relative_gamma: Option<f64>,
    /// The power of the `poly` kernel, 3 by default.
    degree: u16,
    /// The constant of the `poly` kernel, 0 by default.
    coef0: f64,
    /// The violation of optimality at which the solver stops, 0.001 by default.
    pub tol: Option<f64>,
    /// The steps for each pair of classes after which the solver stops, ten million by default.
    pub max_iter: Option<usize>,
    /// Round the support vectors to this many bits, from 4 to 8, for a smaller file. By default they keep 32.
    pub bits: Option<u8>,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(untagged, expecting = "`gamma` must be a number or \"scale\"")]
enum Gamma {
    Value(f64),
    Rule(Rule),
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Rule {
    Scale,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            kernel: "rbf".to_owned(),
            c: 1.0,
            gamma: None,
            relative_gamma: None,
            degree: 3,
            coef0: 0.0,
            tol: None,
            max_iter: None,
            bits: None,
        }
    }
}

impl Settings {
    pub fn parse(params: &Params) -> Result<Self> {
        let settings: Self = params.parse()?;
        let positive =
            |value: f64, key| Error::require((1e-30..=1e30).contains(&value), key, "above 0 (1e-30 to 1e30)");
        positive(settings.c, "c")?;
        positive(settings.relative_gamma.unwrap_or(1.0), "relative_gamma")?;
        if let Some(Gamma::Value(gamma)) = settings.gamma {
            positive(gamma, "gamma")?;
            let wanted = "left out when `gamma` is a number";
            Error::require(settings.relative_gamma.is_none(), "relative_gamma", wanted)?;
        }
        Error::require(settings.tol.is_none_or(|tol| (1e-6..=1.0).contains(&tol)), "tol", "from 1e-6 to 1")?;
        Error::require(settings.max_iter != Some(0), "max_iter", "at least 1")?;
        Error::require(settings.degree >= 1, "degree", "at least 1")?;
        Error::require(
            settings.bits.is_none_or(|bits| Rounded::BITS.contains(&bits)),
            "bits",
            "from 4 to 8",
        )?;
        Ok(settings)
    }

    /// The kernel's coefficients for training rows whose [`Spread::scale`] is the one given.
    pub fn coefficients(&self, scale: f64) -> Coefficients {
        let gamma = match self.gamma {
            Some(Gamma::Value(gamma)) => gamma,
            Some(Gamma::Rule(Rule::Scale)) | None => scale * self.relative_gamma.unwrap_or(1.0),
        };
        Coefficients { gamma, degree: self.degree, coef0: self.coef0 }
    }
}

/// The mean row, and scikit-learn's `gamma = "scale"`: 1 / (features · variance of all values).
pub struct Spread {
    pub mean: Vec<f32>,
    pub scale: f64,
}

impl Spread {
    pub fn of(rows: ArrayView2<f32>) -> Self {
        let blocks: Vec<_> = rows.axis_chunks_iter(Axis(0), 512).into_par_iter().map(moments).collect();
        let add = |a: Array2<f64>, b| a + b;
        let means =
            blocks.into_iter().fold(Array2::zeros((2, rows.ncols())), add) / rows.nrows().max(1) as f64;
        let [mean, mean_square] = [0, 1].map(|power| means.row(power).mean().unwrap_or(0.0));
        let variance = mean_square - mean * mean;
        let is_constant = variance <= 1e-13 * mean_square;
        let scale = if is_constant { 1.0 } else { 1.0 / (rows.ncols() as f64 * variance) };
        Self { mean: means.row(0).iter().map(|&mean| mean as f32).collect(), scale }
    }
}

/// Each feature's sum, and below it the sum of its squares.
fn moments(rows: ArrayView2<f32>) -> Array2<f64> {
    let mut sums = Array2::zeros((2, rows.ncols()));
    for row in rows.rows() {
        sums.row_mut(0).zip_mut_with(&row, |sum, &value| *sum += f64::from(value));
        sums.row_mut(1).zip_mut_with(&row, |sum, &value| *sum += f64::from(value).powi(2));
    }
    sums
}

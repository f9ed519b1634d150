//! Transforms that shift and stretch each column.

use ndarray::{Array2, ArrayView2};
use ocellus_artifact::stored;
use ocellus_core::{Error, Result, Value};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Reshape, change_rows, columns};
use crate::step::{NoSettings, Step};

/// Maps each column's training values onto a range. Other rows may fall outside it.
#[derive(Serialize, Deserialize)]
pub struct MinMax(Scaling);

/// Maps each feature's least and greatest training value to the ends of a range.
#[derive(Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct MinMaxSettings {
    /// The lower and the upper end.
    range: [f64; 2],
}

impl Default for MinMaxSettings {
    fn default() -> Self {
        Self { range: [0.0, 1.0] }
    }
}

impl Step for MinMax {
    const NAME: &'static str = "min_max";
    const MAIN_SETTING: Option<&'static str> = Some("range");
    type Settings = MinMaxSettings;

    fn check(&MinMaxSettings { range: [low, high] }: &MinMaxSettings) -> Result<()> {
        let holds = -1e9 <= low && low < high && high <= 1e9;
        Error::require(holds, "range", "a lower end and then a higher one, within ±1e9, such as [-1, 1]")
    }
}

impl Reshape for MinMax {
    fn fit(
        MinMaxSettings { range: [low, high] }: MinMaxSettings,
        rows: ArrayView2<f32>,
        _: u64,
    ) -> Result<Self> {
        let origins = columns::minima(rows);
        let spans = columns::maxima(rows).into_iter().zip(&origins).map(|(most, least)| most - least);
        let factors = spans.map(|span| (high - low) as f32 / unless_constant(span)).collect();
        Ok(Self(Scaling { origins, factors, offset: low as f32 }))
    }

    fn apply(&self, rows: Array2<f32>) -> Array2<f32> {
        self.0.apply(rows)
    }

    fn export<'g>(&self, rows: Value<'g>) -> Value<'g> {
        self.0.export(rows)
    }
}

/// Gives each column a mean of 0 and a variance of 1.
#[derive(Serialize, Deserialize)]
pub struct Standardize(Scaling);

impl Step for Standardize {
    const NAME: &'static str = "standardize";
    type Settings = NoSettings;
}

impl Reshape for Standardize {
    fn fit(_: NoSettings, rows: ArrayView2<f32>, _: u64) -> Result<Self> {
        let origins = columns::means(rows);
        let variances = columns::variances(rows, &origins);
        let factors =
            variances.iter().map(|variance| 1.0 / unless_constant(variance.sqrt() as f32)).collect();
        Ok(Self(Scaling { origins, factors, offset: 0.0 }))
    }

    fn apply(&self, rows: Array2<f32>) -> Array2<f32> {
        self.0.apply(rows)
    }

    fn export<'g>(&self, rows: Value<'g>) -> Value<'g> {
        self.0.export(rows)
    }
}

/// Centres the columns and scales them all by one factor, so that sets weigh as chosen when concatenated.
#[derive(Serialize, Deserialize)]
pub struct Balance(Scaling);

/// Centres the features, and scales them together so that their variances add up to a weight.
#[derive(Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct BalanceSettings {
    /// The sum of the variances, which is the set's part in the squared distances between rows.
    weight: f64,
}

impl Default for BalanceSettings {
    fn default() -> Self {
        Self { weight: 1.0 }
    }
}

impl Step for Balance {
    const NAME: &'static str = "balance";
    const MAIN_SETTING: Option<&'static str> = Some("weight");
    type Settings = BalanceSettings;

    fn check(settings: &BalanceSettings) -> Result<()> {
        Error::require((0.0..=1e9).contains(&settings.weight), "weight", "from 0 to 1e9")
    }
}

impl Reshape for Balance {
    fn fit(settings: BalanceSettings, rows: ArrayView2<f32>, _: u64) -> Result<Self> {
        let origins = columns::means(rows);
        let spread = columns::variances(rows, &origins).iter().sum::<f64>().sqrt();
        let factor = settings.weight.sqrt() as f32 / unless_constant(spread as f32);
        Ok(Self(Scaling { factors: vec![factor; origins.len()], origins, offset: 0.0 }))
    }

    fn apply(&self, rows: Array2<f32>) -> Array2<f32> {
        self.0.apply(rows)
    }

    fn export<'g>(&self, rows: Value<'g>) -> Value<'g> {
        self.0.export(rows)
    }
}

/// A value becomes `(value - origin) * factor + offset`.
struct Scaling {
    origins: Vec<f32>,
    factors: Vec<f32>,
    offset: f32,
}
stored! { Scaling { origins: Vec<f32>, factors: Vec<f32>, offset: f32 } }

impl Scaling {
    fn apply(&self, rows: Array2<f32>) -> Array2<f32> {
        change_rows(rows, |row| {
            for ((value, origin), factor) in row.iter_mut().zip(&self.origins).zip(&self.factors) {
                *value = (*value - origin) * factor + self.offset;
            }
        })
    }

    fn export<'g>(&self, rows: Value<'g>) -> Value<'g> {
        (rows - rows.graph.floats(&self.origins)) * rows.graph.floats(&self.factors) + self.offset
    }
}

/// A spread that is mere rounding counts as 1, as in scikit-learn, so that it is not blown up.
fn unless_constant(spread: f32) -> f32 {
    if spread < 10.0 * f32::EPSILON { 1.0 } else { spread }
}

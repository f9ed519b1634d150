//! The settings of one candidate.

use ocellus_core::{Error, Params, Result};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::loss::Penalty;

/// Logistic regression.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    /// The price of each weight's size, which sets many weights to zero; 0 by default.
    l1: Option<f64>,
    /// The price of half of each weight's square. The default is 1, or 0 with `l1` or with `descent`.
    l2: Option<f64>,
    /// `auto` (the default) finds the minimum; `descent` takes a fixed number of gradient steps.
    pub solver: Solver,
    /// The size of a `descent` step, 0.001 by default.
    learning_rate: Option<f64>,
    /// The number of `descent` steps, 5,000 by default.
    iterations: Option<u32>,
    /// `auto` stops when a step promises less than the square of this, as a share of the objective; 0.0001 by default.
    pub tol: Option<f64>,
    /// The most steps of `auto`: by default 2,000, or 300 with `l1`.
    pub max_iter: Option<usize>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Solver {
    #[default]
    Auto,
    Descent,
}

impl Settings {
    pub fn parse(params: &Params) -> Result<Self> {
        let settings: Self = params.parse()?;
        let Penalty { l1, l2 } = settings.penalty();
        Error::require((0.0..=1e20).contains(&l1), "l1", "0 or more (up to 1e20)")?;
        Error::require((0.0..=1e20).contains(&l2), "l2", "0 or more (up to 1e20)")?;
        Error::require(settings.learning_rate() > 0.0, "learning_rate", "above 0")?;
        let ends = (1..=10_000_000).contains(&settings.iterations());
        Error::require(ends, "iterations", "from 1 to 10,000,000")?;
        Error::require(settings.tol.is_none_or(|tol| tol >= 0.0), "tol", "0 or more")?;
        if settings.solver == Solver::Descent {
            let wanted = "left out when `solver = \"descent\"`";
            Error::require(settings.tol.is_none(), "tol", wanted)?;
            Error::require(settings.max_iter.is_none(), "max_iter", wanted)?;
        } else {
            let wanted = "left out unless `solver = \"descent\"`";
            Error::require(settings.learning_rate.is_none(), "learning_rate", wanted)?;
            Error::require(settings.iterations.is_none(), "iterations", wanted)?;
        }
        Ok(settings)
    }

    pub fn penalty(&self) -> Penalty {
        let default_l2 = if self.l1.is_none() && self.solver == Solver::Auto { 1.0 } else { 0.0 };
        Penalty { l1: self.l1.unwrap_or(0.0), l2: self.l2.unwrap_or(default_l2) }
    }

    pub fn learning_rate(&self) -> f64 {
        self.learning_rate.unwrap_or(0.001)
    }

    pub fn iterations(&self) -> u32 {
        self.iterations.unwrap_or(5000)
    }

    /// Whether the minimum is wanted of an objective without an L1 penalty.
    pub fn is_smooth(&self) -> bool {
        self.solver == Solver::Auto && self.penalty().l1 == 0.0
    }
}

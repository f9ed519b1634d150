//! Logistic regression for two or more classes, with L1 and L2 penalties:
//!
//! ```text
//! minimise  (Σ weight·log loss + l1·Σ|w| + l2·Σw²/2) / m      over m rows; the bias is not penalised
//! ```
//!
//! `newton` solves it when there is an L1 penalty and `lbfgs` when there is none. `descent` is plain
//! gradient descent, for studies that prescribe it.

mod bands;
mod descent;
mod fit;
mod lbfgs;
mod linear;
mod loss;
mod model;
mod newton;
mod params;
mod quadratic;
mod span;
mod sweep;
#[cfg(test)]
mod tests;
mod whitening;

use ocellus_core::{
    Component, Family, Fold, Model, Params, Part, ProblemSize, Result, Shared, Sink, Training, params,
};

use crate::model::NAME;
use crate::params::Settings;

/// The `logistic` family.
#[derive(Clone, Copy, Debug, Default)]
pub struct Logistic;

impl Logistic {
    /// The model, and the steps that the solver `auto` took.
    pub fn solve(self, params: &Params, train: &Training) -> Result<(Box<dyn Model>, usize)> {
        let (model, steps) = fit::fit(&Settings::parse(params)?, train)?;
        Ok((Box::new(model), steps))
    }
}

impl Component for Logistic {
    fn name(&self) -> &'static str {
        NAME
    }

    fn schema(&self) -> schemars::Schema {
        schemars::schema_for!(Settings)
    }

    fn check(&self, settings: &Params) -> Result<()> {
        Settings::parse(settings).map(drop)
    }
}

impl Family for Logistic {
    fn fit(&self, params: &Params, train: &Training) -> Result<Box<dyn Model>> {
        Ok(self.solve(params, train)?.0)
    }

    fn load(&self, part: &Part) -> Result<Box<dyn Model>> {
        Ok(Box::new(model::Regression::load(part)?))
    }

    fn groups(&self, candidates: &[Params]) -> Vec<Vec<usize>> {
        sweep::groups(candidates)
    }

    fn sweep(&self, group: &[Params], fold: &Fold, _: &Shared, sink: &mut Sink) -> Result<()> {
        sweep::sweep(group, fold, sink)
    }

    fn memory(&self, size: ProblemSize, candidates: &[Params], _budget: usize) -> usize {
        let is_smooth = |params| Settings::parse(params).is_ok_and(|settings| settings.is_smooth());
        let copy =
            if candidates.iter().all(is_smooth) { 0 } else { size.rows * size.features * size_of::<f32>() };
        let at_once = sweep::groups(candidates).len().min(rayon::current_num_threads());
        at_once * copy.max(lbfgs::bytes(size))
    }

    fn trial_candidates(&self) -> Vec<Params> {
        vec![
            params! {},
            params! { "l2": 10.0 },
            params! { "l1": 0.3 },
            params! { "l1": 3.0 },
            params! { "l1": 1.0, "l2": 1.0 },
            params! { "solver": "descent", "learning_rate": 0.5, "iterations": 100, "l1": 0.1 },
        ]
    }
}

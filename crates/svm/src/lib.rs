//! Support vector machines with any kernel, for two or more classes.
//!
//! From the bottom up: `measure` computes distances in blocks, `table` remembers them, `smo` solves a
//! problem whose kernel matrix is at hand, and `path` solves one of any size for rising values of C.

mod cache;
mod export;
mod fit;
mod kernel;
mod measure;
mod model;
mod pairs;
mod pairwise;
mod params;
mod path;
mod smo;
mod stored;
mod sweep;
mod table;
#[cfg(test)]
mod tests;
mod working_set;

use std::sync::Arc;

use ocellus_core::{
    Component, Family, Fold, Model, Params, Part, ProblemSize, Result, Shared, Sink, Training, params,
};

use crate::kernel::Kernels;
use crate::params::Settings;
use crate::stored::NAME;

pub use fit::{Dual, Term};
pub use kernel::{Coefficients, Kernel};
pub use measure::Measure;
pub use pairwise::Pairwise;

/// The `svm` family, with the kernels `linear`, `poly`, `rbf` and `laplacian`.
#[derive(Clone, Default)]
pub struct Svm {
    kernels: Kernels,
}

impl Svm {
    /// Offers one more kernel, under its name. A model that uses it loads only where it is offered.
    ///
    /// ```
    /// use ocellus_core::{Component, params};
    /// use ocellus_svm::{Coefficients, Kernel, Measure, Svm};
    ///
    /// /// 1 / (1 + gamma·|x − z|²)
    /// struct Cauchy;
    ///
    /// impl Kernel for Cauchy {
    ///     fn name(&self) -> &'static str {
    ///         "cauchy"
    ///     }
    ///
    ///     fn measure(&self) -> Measure {
    ///         Measure::SquaredDistance
    ///     }
    ///
    ///     fn apply(&self, coefficients: Coefficients, measures: &[f32], values: &mut [f32]) {
    ///         for (value, distance) in values.iter_mut().zip(measures) {
    ///             *value = 1.0 / (1.0 + coefficients.gamma as f32 * distance);
    ///         }
    ///     }
    /// }
    ///
    /// let svm = Svm::default().with_kernel(Cauchy);
    /// assert!(svm.check(&params! { "kernel": "cauchy", "gamma": 0.5 }).is_ok());
    /// ```
    #[must_use]
    pub fn with_kernel(mut self, kernel: impl Kernel + 'static) -> Self {
        self.kernels.add(Arc::new(kernel));
        self
    }
}

impl Component for Svm {
    fn name(&self) -> &'static str {
        NAME
    }

    fn schema(&self) -> schemars::Schema {
        schemars::schema_for!(Settings)
    }

    fn check(&self, settings: &Params) -> Result<()> {
        self.kernels.find(&Settings::parse(settings)?.kernel).map(drop)
    }
}

impl Family for Svm {
    fn fit(&self, params: &Params, train: &Training) -> Result<Box<dyn Model>> {
        Ok(Box::new(fit::fit(&self.kernels, &Settings::parse(params)?, train)?.0))
    }

    fn load(&self, part: &Part) -> Result<Box<dyn Model>> {
        Ok(Box::new(model::Machine::load(&self.kernels, part)?))
    }

    fn groups(&self, candidates: &[Params]) -> Vec<Vec<usize>> {
        Params::group_ignoring(candidates, &["c"])
    }

    fn share(&self, candidates: &[Params], fold: &Fold) -> Result<Shared> {
        Ok(Box::new(sweep::Tables::new(&self.kernels, candidates, fold)?))
    }

    fn sweep(&self, group: &[Params], fold: &Fold, shared: &Shared, sink: &mut Sink) -> Result<()> {
        let tables = shared.downcast_ref().expect("`share` made the tables");
        sweep::sweep(&self.kernels, group, fold, tables, pairs::SCORES, sink)
    }

    fn needs_calibration(&self) -> bool {
        true
    }

    fn memory(&self, size: ProblemSize, candidates: &[Params], budget: usize) -> usize {
        let tables = sweep::measures(&self.kernels, candidates).map_or(1, |measures| measures.len().max(1));
        let (fixed, cache) = table::bytes(size, budget / tables);
        tables * (fixed + cache)
    }

    fn trial_candidates(&self) -> Vec<Params> {
        vec![
            params! { "c": 10.0 },
            params! { "c": 0.1 },
            params! { "c": 1.0, "relative_gamma": 0.5 },
            params! { "kernel": "linear", "c": 0.5 },
            params! { "kernel": "poly", "degree": 2, "coef0": 1.0, "gamma": "scale" },
            params! { "kernel": "laplacian", "gamma": 0.1 },
        ]
    }
}

//! Kernels: each is a function of one measure between two rows.

use std::sync::Arc;

use ocellus_artifact::stored;
use ocellus_core::{Graph, LearningError, Result, SettingError, Value};
use ocellus_math::{exp_scaled, vectorized};

use crate::Measure;

/// A positive semi-definite kernel, in two steps. The costly [`Measure`] takes no coefficients, so a
/// search computes it once for all of its candidates.
pub trait Kernel: Send + Sync {
    /// The value of the `kernel` setting.
    fn name(&self) -> &'static str;

    fn measure(&self) -> Measure;

    /// Turns each of `measures` into the kernel's value, whatever its neighbours are.
    fn apply(&self, coefficients: Coefficients, measures: &[f32], values: &mut [f32]);

    /// The same as nodes of a graph.
    fn export<'g>(&self, _coefficients: Coefficients, _measures: Value<'g>) -> Result<Value<'g>> {
        Err(Graph::refusal(self.name()))
    }
}

/// The settings that a kernel may use.
#[derive(Clone, Copy, Debug)]
pub struct Coefficients {
    pub gamma: f64,
    pub degree: u16,
    pub coef0: f64,
}
stored! { Coefficients { gamma: f64, degree: u16, coef0: f64 } }

/// A kernel with its coefficients.
#[derive(Clone)]
pub struct Tuned {
    pub kernel: Arc<dyn Kernel>,
    pub coefficients: Coefficients,
}

impl Tuned {
    pub fn apply(&self, measures: &[f32], values: &mut [f32]) {
        self.kernel.apply(self.coefficients, measures, values);
    }

    /// Refuses values that have left the range of `f32`.
    pub fn check_finite<'a>(&self, values: impl IntoIterator<Item = &'a f32>) -> Result<()> {
        values.into_iter().all(|value| value.is_finite()).ok_or_else(|| {
            let what = format!("`{}` kernel", self.kernel.name());
            LearningError::Overflow { what, settings: "`gamma` or `degree`" }.into()
        })
    }
}

/// The kernels on offer. A later one hides an earlier namesake.
#[derive(Clone)]
pub struct Kernels(Vec<Arc<dyn Kernel>>);

impl Default for Kernels {
    fn default() -> Self {
        let rbf = Exponential { name: "rbf", measure: Measure::SquaredDistance };
        let laplacian = Exponential { name: "laplacian", measure: Measure::L1Distance };
        Self(vec![Arc::new(Linear), Arc::new(Polynomial), Arc::new(rbf), Arc::new(laplacian)])
    }
}

impl Kernels {
    pub fn add(&mut self, kernel: Arc<dyn Kernel>) {
        self.0.push(kernel);
    }

    pub fn find(&self, name: &str) -> Result<Arc<dyn Kernel>> {
        self.0.iter().rfind(|kernel| kernel.name() == name).cloned().ok_or_else(|| {
            let known = self.0.iter().map(|kernel| kernel.name().into()).collect();
            SettingError::Unknown { what: "kernel", name: name.into(), known }.under("kernel")
        })
    }
}

/// x·z
pub struct Linear;

impl Kernel for Linear {
    fn name(&self) -> &'static str {
        "linear"
    }

    fn measure(&self) -> Measure {
        Measure::Dot
    }

    fn apply(&self, _: Coefficients, measures: &[f32], values: &mut [f32]) {
        values.copy_from_slice(measures);
    }

    fn export<'g>(&self, _: Coefficients, measures: Value<'g>) -> Result<Value<'g>> {
        Ok(measures)
    }
}

/// (gamma·x·z + coef0)^degree
struct Polynomial;

impl Kernel for Polynomial {
    fn name(&self) -> &'static str {
        "poly"
    }

    fn measure(&self) -> Measure {
        Measure::Dot
    }

    fn apply(&self, coefficients: Coefficients, measures: &[f32], values: &mut [f32]) {
        let (gamma, coef0) = (coefficients.gamma as f32, coefficients.coef0 as f32);
        values.fill(1.0);
        vectorized!(_ => for _ in 0..coefficients.degree {
            values.iter_mut().zip(measures).for_each(|(value, dot)| *value *= gamma * dot + coef0);
        });
    }

    fn export<'g>(
        &self,
        Coefficients { gamma, degree, coef0 }: Coefficients,
        measures: Value<'g>,
    ) -> Result<Value<'g>> {
        Ok((measures * gamma as f32 + coef0 as f32).binary("Pow", f32::from(degree)))
    }
}

/// exp(−gamma·distance)
struct Exponential {
    name: &'static str,
    measure: Measure,
}

impl Kernel for Exponential {
    fn name(&self) -> &'static str {
        self.name
    }

    fn measure(&self) -> Measure {
        self.measure
    }

    fn apply(&self, coefficients: Coefficients, measures: &[f32], values: &mut [f32]) {
        exp_scaled(values, -coefficients.gamma as f32, measures);
    }

    fn export<'g>(&self, coefficients: Coefficients, measures: Value<'g>) -> Result<Value<'g>> {
        Ok((measures * -coefficients.gamma as f32).unary("Exp"))
    }
}

//! The task of finding faults: the fit with its threshold, and its assessment.

mod assessment;
mod fit;
mod galleries;
mod inspect;
mod settings;

pub use self::assessment::evaluate_fault_finder;
pub use self::fit::FaultFinding;
pub use self::settings::{AnomalyPlan, AnomalySettings};

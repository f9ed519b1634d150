//! Feature sets: their settings, what those stand for, and their fit.

mod resolve;
mod set;

pub use self::resolve::{FeatureSets, FeatureSettings, Variant};
pub use self::set::{Extraction, FeatureSet, Head};

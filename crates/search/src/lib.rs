//! Choosing among candidates: spaces, folds, scores and calibration. This crate names no family.

mod calibration;
mod folds;
mod scoring;
mod selection;
mod space;

pub use calibration::fit_sharpness;
pub use folds::{Split, stratified_share, stratified_splits};
pub use scoring::Scoring;
pub use selection::{halving_rungs, ranked, ranked_within};
pub use space::{Axis, MOST_CANDIDATES, Space};

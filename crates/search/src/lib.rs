//! The statistics of choosing and judging a model. This crate names no family and computes no feature.

pub mod advice;
mod calibration;
mod comparison;
mod folds;
mod interval;
mod metrics;
mod projection;
mod ranking;
mod scoring;
mod selection;
mod space;
mod threshold;

pub use calibration::fit_sharpness;
pub use comparison::PairedTest;
pub use folds::{Split, stratified_share, stratified_splits};
pub use metrics::Outcomes;
pub use projection::principal_plane;
pub use scoring::Scoring;
pub use selection::{halving_rungs, ranked, ranked_within};
pub use space::{Axis, MOST_CANDIDATES, Space};
pub use threshold::Goal;

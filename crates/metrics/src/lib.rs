//! Figures, intervals, thresholds and advice, from what a model said beside the truth. This crate runs no model.

mod advice;
mod classification;
mod comparison;
#[cfg(test)]
mod coverage;
mod detection;
pub mod diagnosis;
mod interval;
mod ranking;
mod threshold;

pub use advice::Advice;
pub use classification::{Outcomes, accuracy, balanced_accuracy, confusion, f1};
pub use comparison::PairedTest;
pub use detection::{Judged, Verdict, detection_metrics};
pub use ranking::Ranking;
pub use threshold::Goal;

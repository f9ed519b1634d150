//! Figures, intervals, thresholds and advice, from what a model said beside the truth. This crate runs no model.

mod advice;
mod anomalies;
mod box_errors;
mod classification;
mod coco;
mod comparison;
#[cfg(test)]
mod coverage;
mod detection;
pub mod diagnosis;
mod interval;
mod judged;
mod ranking;
mod threshold;

pub use advice::Advice;
pub use anomalies::{Inspected, PixelCounts, anomaly_metrics, threshold_for_false_alarms};
pub use box_errors::Outcome;
pub use classification::{Outcomes, accuracy, balanced_accuracy, confusion, f1};
pub use comparison::PairedTest;
pub use detection::detection_metrics;
pub use judged::{Judged, Verdict};
pub use ranking::Ranking;
pub use threshold::Goal;

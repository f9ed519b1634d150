//! What the detector stages and `evaluate` share: reading the pictures, and measuring a detector on them.

mod assessment;
mod inputs;

pub use assessment::{Assessed, TestSet};
pub use inputs::Inputs;
use itertools::Itertools;
use ocellus_core::Skipped;
use ocellus_data::Source;

const MOST_NAMED: usize = 20;

/// Names the pictures of `source` that cannot be read, if there are any.
fn left_out(source: &Source, skipped: &[Skipped]) -> Option<String> {
    let named =
        skipped.iter().take(MOST_NAMED).map(|Skipped { path, cause }| format!("{path} ({cause})")).join("; ");
    let among = if skipped.len() > MOST_NAMED { ", among them" } else { "" };
    let (count, source) = (skipped.len(), source.name());
    (count > 0).then(|| {
        format!("{count} of the pictures in {source} cannot be read, and count for nothing{among}: {named}.")
    })
}

//! What a model says about rows.

use ndarray::{Array2, ArrayView1};

use crate::ClassId;

/// One row per sample and one column per class, all finite: log-probabilities, up to a constant per
/// row and, for a family that [needs calibration](crate::Family::needs_calibration), a common factor.
pub type Scores = Array2<f32>;

/// Two-class scores from the log-odds, or the margin, in favour of the second class.
pub fn scores_from_margins(margins: &[f32]) -> Scores {
    Scores::from_shape_fn((margins.len(), 2), |(row, class)| if class == 1 { margins[row] } else { 0.0 })
}

/// The class with the highest score; of equals, the earliest.
#[inline]
pub fn most_probable<T: PartialOrd>(scores: ArrayView1<T>) -> ClassId {
    ClassId::new(
        (1..scores.len()).fold(0, |best, class| if scores[class] > scores[best] { class } else { best }),
    )
}

/// The softmax of each row of `sharpness` times the scores.
pub fn probabilities(scores: &Scores, sharpness: f64) -> Array2<f64> {
    let mut table = scores.mapv(f64::from);
    for mut row in table.rows_mut() {
        let highest = row.fold(f64::NEG_INFINITY, |a, &b| a.max(b));
        row.mapv_inplace(|score| (sharpness * (score - highest)).exp());
        let total = row.sum();
        row /= total;
    }
    table
}

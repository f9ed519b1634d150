//! Turns scores into probabilities by one factor (temperature scaling; Guo and others, 2017):
//!
//! ```text
//! minimise over s > 0   Σ_i cross entropy(t_i, softmax(s · z_i))
//! ```
//!
//! With two classes this is a sigmoid without intercept. The most probable class stays the one with the
//! highest score. As Platt (1999) does, the targets t are drawn in from 0 and 1 by 1 / (n + 2), so that
//! n scores without a mistake do not claim certainty.

use ocellus_core::{ClassId, Scores, probabilities};

/// The factor for [`probabilities`] that suits these out-of-fold scores best.
pub fn fit_sharpness(scores: &Scores, labels: &[ClassId]) -> f64 {
    let doubt = 1.0 / (labels.len() + 2) as f64;
    let others = (scores.ncols() - 1) as f64;
    let slope = |sharpness: f64| -> f64 {
        let excess = |((row, class), probability): ((usize, usize), &f64)| {
            let target = if labels[row].index() == class { 1.0 - doubt } else { doubt / others };
            (probability - target) * f64::from(scores[[row, class]])
        };
        probabilities(scores, sharpness).indexed_iter().map(excess).sum()
    };
    // The loss is convex, so its slope crosses zero once.
    let (mut low, mut high) = (1e-4f64, 1e6f64);
    while high / low > 1.0001 {
        let middle = (low * high).sqrt();
        *(if slope(middle) < 0.0 { &mut low } else { &mut high }) = middle;
    }
    (low * high).sqrt()
}

#[cfg(test)]
mod tests {
    use ocellus_core::scores_from_margins;

    use super::*;

    #[test]
    fn a_margin_that_is_right_four_times_in_five_gets_that_probability() {
        let scores = scores_from_margins(&[0.5; 1000]);
        let labels: Vec<_> = (0..1000).map(|row| ClassId(u32::from(row % 5 != 0))).collect();
        let probability = probabilities(&scores, fit_sharpness(&scores, &labels))[[0, 1]];
        assert!((probability - 0.8).abs() < 1e-3, "{probability}");
    }

    #[test]
    fn a_few_right_answers_do_not_claim_certainty() {
        let scores = scores_from_margins(&[-1.0, -1.0, 1.0, 1.0]);
        let sharpness = fit_sharpness(&scores, &[0, 0, 1, 1].map(ClassId));
        assert!((probabilities(&scores, sharpness)[[2, 1]] - 5.0 / 6.0).abs() < 1e-3);
    }
}

//! 95% confidence intervals.

use ndarray::Array2;
use ocellus_core::random::generator;
use rand::RngExt;

const Z: f64 = 1.959_963_984_540_054;

/// Wilson's score interval of a share that was observed in `trials`, which need not be whole.
pub fn wilson(share: f64, trials: f64) -> [f64; 2] {
    let shrink = 1.0 + Z * Z / trials;
    let middle = (share + Z * Z / (2.0 * trials)) / shrink;
    let radius = Z * (share * (1.0 - share) / trials + Z * Z / (4.0 * trials * trials)).sqrt() / shrink;
    [(middle - radius).clamp(0.0, share), (middle + radius).clamp(share, 1.0)]
}

/// The interval of a figure in 0…1 with a known variance, as that of a share with the same variance. That
/// keeps it inside 0…1, and open at a perfect figure, where `fallback_trials` stand in.
fn by_variance(figure: f64, variance: f64, fallback_trials: usize) -> [f64; 2] {
    let trials = figure * (1.0 - figure) / variance;
    let trials = if trials.is_normal() && trials > 0.0 { trials } else { fallback_trials as f64 };
    wilson(figure.clamp(0.0, 1.0), trials)
}

/// With the variance of Hanley and McNeil (1982).
pub fn of_area(area: f64, positives: usize, negatives: usize) -> [f64; 2] {
    let (p, n) = (positives as f64, negatives as f64);
    let (q1, q2) = (area / (2.0 - area), 2.0 * area * area / (1.0 + area));
    let variance =
        (area * (1.0 - area) + (p - 1.0) * (q1 - area * area) + (n - 1.0) * (q2 - area * area)) / (p * n);
    by_variance(area, variance, positives.min(negatives))
}

/// For any figure of a confusion matrix, with its variance over seeded resamplings of the cells.
pub fn of_confusion(confusion: &Array2<f64>, figure: impl Fn(&Array2<f64>) -> f64) -> [f64; 2] {
    const RESAMPLINGS: usize = 200;
    let observed = figure(confusion);
    let mut generator = generator(0, "interval", 0);
    let squares = (0..RESAMPLINGS).map(|_| {
        // A count varies about as much as its square root.
        let mut vary = |count: f64| count + count.sqrt() * if generator.random() { 1.0 } else { -1.0 };
        (figure(&confusion.mapv(|count| if count > 0.0 { vary(count).max(0.1) } else { 0.0 })) - observed)
            .powi(2)
    });
    by_variance(observed, squares.sum::<f64>() / RESAMPLINGS as f64, confusion.sum() as usize)
}

#[cfg(test)]
mod tests {
    use ndarray::array;

    use super::*;

    #[test]
    fn wilson_agrees_with_scipy() {
        // binomtest(81, 263).proportion_ci(method="wilson")
        let [low, high] = wilson(81.0 / 263.0, 263.0);
        assert!((low - 0.255_289).abs() < 1e-6 && (high - 0.366_210).abs() < 1e-6, "{low} {high}");
    }

    #[test]
    fn resampling_an_accuracy_gives_about_its_wilson_interval() {
        let [low, high] =
            of_confusion(&array![[90.0, 10.0], [30.0, 70.0]], |cells| cells.diag().sum() / cells.sum());
        let expected = wilson(0.8, 200.0);
        assert!((low - expected[0]).abs() < 0.01 && (high - expected[1]).abs() < 0.01, "{low} {high}");
    }

    #[test]
    fn a_perfect_figure_on_few_samples_is_still_in_doubt() {
        assert!(of_area(1.0, 5, 5)[0] < 0.7);
        assert!(of_confusion(&array![[5.0, 0.0], [0.0, 5.0]], |_| 1.0)[0] < 0.8);
    }
}

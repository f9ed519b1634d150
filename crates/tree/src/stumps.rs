//! The best stump, round after round, without searching features that cannot have caught up.
//!
//! With labels y as centred vectors, a split's score is Σ_sides |Σ w·y|² / Σ w, apart from a share of the
//! total weight. When the weights go from w to w', the triangle and Cauchy-Schwarz inequalities give
//!
//! ```text
//! √score' ≤ (√score + √Σ (w' - w)²/w) / √min(w'/w)
//! ```
//!
//! for every split. A slow booster changes its weights so little that most features stay out of reach for long.

use crate::histogram::BUNDLE;
use crate::search::{Search, Task};
use crate::{Binned, Grown, Growth, Target, grow};

/// Ceilings allow for this share of the weight, which covers the rounding of rows and scores.
const SLACK: f64 = 1e-5;

/// Grows the stumps that [`grow`] would, for targets of classes, or of `±weight` with no penalty.
pub struct Stumps<'a> {
    binned: &'a Binned,
    /// The square root of a score that no split of each feature exceeds.
    ceilings: Vec<f64>,
    weights: Vec<f32>,
    /// The features that came closest in the last round.
    favourites: Vec<u32>,
}

impl<'a> Stumps<'a> {
    pub fn new(binned: &'a Binned) -> Self {
        let ceilings = vec![f64::INFINITY; binned.features()];
        Self { binned, ceilings, weights: vec![0.0; binned.rows()], favourites: Vec::new() }
    }

    /// The best stump on any of `features`, which ascend. `weights` are those that `target` was made of.
    pub fn grow(&mut self, target: &Target, weights: &[f32], features: &[u32]) -> Grown {
        let total = self.reweigh(weights);
        let mut favourites = std::mem::take(&mut self.favourites);
        favourites.retain(|feature| features.binary_search(feature).is_ok());
        let mut scores = self.search(target, &favourites, total);
        let to_beat = scores.iter().fold(0.0, |best, (score, _)| score.max(best)).sqrt();
        let in_reach =
            |feature: &u32| self.ceilings[*feature as usize] >= to_beat && !favourites.contains(feature);
        let rivals: Vec<_> = features.iter().copied().filter(in_reach).collect();
        scores.extend(self.search(target, &rivals, total));
        scores.sort_unstable_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1)));
        self.favourites = scores.iter().take(BUNDLE).map(|(_, feature)| *feature).collect();
        grow(self.binned, target, &Growth::new(1, &self.favourites[..scores.len().min(1)]))
    }

    /// Raises the ceilings to suit new weights, and gives their total.
    fn reweigh(&mut self, weights: &[f32]) -> f64 {
        let (mut total, mut distance, mut least) = (0.0, 0.0, 1.0);
        for (&new, &old) in weights.iter().zip(&self.weights).filter(|(new, old)| **new > 0.0 || **old > 0.0)
        {
            let (new, old) = (f64::from(new), f64::from(old));
            let ratio = new / old;
            total += new;
            distance += (new - old) * (ratio - 1.0);
            least = if ratio < least { ratio } else { least };
        }
        let (step, factor) = (distance.sqrt(), f64::sqrt(least).recip());
        self.ceilings.iter_mut().for_each(|ceiling| *ceiling = (*ceiling + step) * factor);
        self.weights.copy_from_slice(weights);
        total
    }

    /// Each feature with its best score, which also becomes its ceiling.
    fn search(
        &mut self,
        Target { entries, criterion }: &Target,
        features: &[u32],
        total: f64,
    ) -> Vec<(f64, u32)> {
        let task = Task::new(self.binned, criterion, 0..entries.len(), criterion.totals(entries), features);
        let bundles = Search::new(self.binned, features.len()).scores(&[task], entries);
        let centred = |score: f32| criterion.centred_score(score, total);
        let scores: Vec<_> =
            bundles.iter().flat_map(|scores| scores[0]).map(centred).zip(features.iter().copied()).collect();
        for &(score, feature) in &scores {
            self.ceilings[feature as usize] =
                if score.is_finite() { (score.max(0.0) + SLACK * total).sqrt() } else { f64::INFINITY };
        }
        scores
    }
}

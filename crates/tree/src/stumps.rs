//! The best stump, round after round, without searching features that cannot have caught up.
//!
//! A split's impurity, the rows' weight less its score, rises with each row's weight and scales with all
//! of them. So if no weight has fallen below `r` times what it was, no feature's least impurity has
//! either. A slow booster changes its weights so little that most features stay out of reach for long.

use crate::scan::Cut;
use crate::search::Search;
use crate::{Binned, Grown, Growth, Target, grow};

/// Floors are lowered by this share of the weight, which covers the rounding of rows and scores.
const SLACK: f64 = 1e-5;

/// Grows the stumps that [`grow`] would, for targets of classes, or of `±weight` with no penalty.
pub struct Stumps<'a> {
    binned: &'a Binned,
    /// No split of a feature has a lower impurity than this.
    floors: Vec<f64>,
    weights: Vec<f32>,
    /// The features that came closest in the last round.
    favourites: Vec<u32>,
}

impl<'a> Stumps<'a> {
    pub fn new(binned: &'a Binned) -> Self {
        Self {
            binned,
            floors: vec![0.0; binned.features()],
            weights: vec![0.0; binned.rows()],
            favourites: Vec::new(),
        }
    }

    /// The best stump on any of `features`, which ascend. `weights` are those that `target` was made of.
    pub fn grow(&mut self, target: &Target, weights: &[f32], features: &[u32]) -> Grown {
        let total = self.reweigh(weights);
        let mut favourites = std::mem::take(&mut self.favourites);
        favourites.retain(|feature| features.binary_search(feature).is_ok());
        let mut cuts = self.search(target, &favourites, total);
        let to_beat = cuts.iter().map(|cut| total - cut.score).fold(f64::INFINITY, f64::min);
        let in_reach =
            |feature: &u32| self.floors[*feature as usize] <= to_beat && !favourites.contains(feature);
        let rivals: Vec<_> = features.iter().copied().filter(in_reach).collect();
        cuts.extend(self.search(target, &rivals, total));
        cuts.sort_unstable_by(|a, b| b.score.total_cmp(&a.score).then(a.feature.cmp(&b.feature)));
        self.favourites = cuts.iter().take(crate::histogram::BUNDLE).map(|cut| cut.feature).collect();
        grow(self.binned, target, &Growth::new(1, &self.favourites[..cuts.len().min(1)]))
    }

    /// Lowers the floors to suit new weights, and gives their total.
    fn reweigh(&mut self, weights: &[f32]) -> f64 {
        let ratios = weights.iter().zip(&self.weights).map(|(new, old)| new / old);
        let least = ratios.fold(1.0, |least, ratio| if ratio < least { ratio } else { least });
        // The quotient may have been rounded up.
        let factor = f64::from(least) * (1.0 - f64::from(f32::EPSILON));
        self.floors.iter_mut().for_each(|floor| *floor *= factor);
        self.weights.copy_from_slice(weights);
        weights.iter().map(|&weight| f64::from(weight)).sum()
    }

    fn search(&mut self, target: &Target, features: &[u32], total: f64) -> Vec<Cut> {
        let cuts = Search::cuts_by_feature(self.binned, target.criterion, features, &target.entries);
        for cut in &cuts {
            self.floors[cut.feature as usize] =
                if cut.exists() { total * (1.0 - SLACK) - cut.score } else { 0.0 };
        }
        cuts
    }
}

//! How much work to do. It is counted in rows, never in seconds, so that every machine makes the same model.
//!
//! An SVM's time grows with the square of its rows, and a search fits dozens where the end fits one.

use super::framing::Framing;
use crate::Effort;

pub struct Budget {
    /// Altered copies of each training picture.
    pub copies: usize,
    pictures: usize,
    /// How many pictures the search uses, if not all.
    pub search_samples: Option<usize>,
    /// Whether there are so many pictures that their features have to be shortened.
    pub compresses: bool,
}

impl Budget {
    pub fn new(framing: &Framing, pictures: usize, effort: Effort) -> Self {
        let rows_each = |rows: usize| rows / pictures.max(1);
        let (fit_rows, search_rows, copies) = if framing.is_patch {
            let fit_rows = effort.pick([15_000, 56_000, 100_000]);
            let copies = rows_each(fit_rows).saturating_sub(1).min(effort.pick([2, 7, 13]));
            (fit_rows, effort.pick([2_000, 10_000, 18_000]), copies)
        } else {
            // A photo's row is dear, so only the mirror image is worth a search on part of the pictures.
            let (fit_rows, search_rows) = effort.pick([(4_000, 1_000), (12_000, 1_500), (24_000, 5_000)]);
            let copies = rows_each(search_rows).saturating_sub(1).clamp(1, effort.pick([1, 3, 5]));
            (fit_rows, search_rows, copies.min(rows_each(fit_rows).saturating_sub(1)))
        };
        let searched = search_rows / (copies + 1);
        Self {
            copies,
            pictures,
            search_samples: (searched < pictures).then_some(searched),
            compresses: 2 * pictures > fit_rows,
        }
    }

    /// A lead of a few pictures is luck, and no reason to pass over a candidate that is sturdier as a rule.
    pub fn tolerance(&self) -> f64 {
        const LUCKY_PICTURES: f64 = 5.0;
        let share = LUCKY_PICTURES / self.search_samples.unwrap_or(self.pictures) as f64;
        (share.min(0.01) * 1e4).round() / 1e4
    }

    /// With pictures to spare, more folds would not sharpen the choice.
    pub fn most_folds(&self) -> usize {
        if self.search_samples.is_some() { 3 } else { usize::MAX }
    }
}

//! How much work to do. It is counted in rows, never in seconds, so that a slow machine makes the same model.
//!
//! An SVM's time grows with the square of its rows, and a search fits dozens where the end fits one.

use super::framing::Framing;
use super::validation::Validation;
use crate::Effort;

/// The program, and the batches on their way through it.
const OVERHEAD_BYTES: usize = 200 << 20;
/// A row's share of the solver's working memory.
const SOLVER_BYTES: usize = 4 << 10;
/// With less memory than so many rows take, the run is better refused.
const LEAST_ROWS: usize = 1000;
const COMPRESSION_SAMPLES: usize = 16_000;

pub struct Budget {
    /// Altered copies of each training picture.
    pub copies: usize,
    pictures: usize,
    /// How many rows of classical features the memory has room for.
    pub most_rows: usize,
    /// How many pictures the search uses, if not all.
    pub search_samples: Option<usize>,
    /// Where there are so many pictures that their features have to be shortened, how many show how.
    pub compression_samples: Option<usize>,
}

impl Budget {
    pub fn new(framing: &Framing, validation: &Validation, effort: Effort, memory: usize) -> Self {
        let pictures = validation.training;
        // The saved model may be fitted to the held-out pictures too.
        let most_rows = rows_within(framing, memory) * pictures / validation.finally.max(1);
        let bounded = |(fit_rows, search_rows): (usize, usize)| {
            (fit_rows.min(most_rows), search_rows.min(most_rows / 2))
        };
        let rows_each = |rows: usize| rows / pictures.max(1);
        let (fit_rows, search_rows, copies) = if framing.is_patch {
            let (fit_rows, search_rows) =
                bounded(effort.pick([(15_000, 2_000), (56_000, 10_000), (100_000, 14_000)]));
            let copies = rows_each(fit_rows).saturating_sub(1).min(effort.pick([2, 7, 13]));
            (fit_rows, search_rows, copies)
        } else {
            // A photo's row is dear, and copies beyond the mirror image help only small sets.
            let (fit_rows, search_rows) =
                bounded(effort.pick([(4_000, 1_000), (12_000, 1_500), (24_000, 4_000)]));
            let copies = rows_each(search_rows.min(1_500)).saturating_sub(1).clamp(1, effort.pick([1, 3, 3]));
            (fit_rows, search_rows, copies.min(rows_each(fit_rows).saturating_sub(1)))
        };
        let searched = search_rows / (copies + 1);
        let search_samples = (searched < pictures).then_some(searched);
        let compression_samples = (2 * pictures > fit_rows).then_some(COMPRESSION_SAMPLES.min(most_rows / 2));
        Self { copies, pictures, most_rows, search_samples, compression_samples }
    }

    /// A lead of a few pictures is luck, and no reason to pass over a candidate that is sturdier as a rule.
    pub fn tolerance(&self) -> f64 {
        const LUCKY_PICTURES: f64 = 5.0;
        let share = LUCKY_PICTURES / self.search_samples.unwrap_or(self.pictures) as f64;
        (share.min(0.01) * 1e4).round() / 1e4
    }
}

/// How many rows of the longest feature set fit the memory twice over, as a fit holds them.
fn rows_within(framing: &Framing, memory: usize) -> usize {
    const PLENTY: usize = 1 << 20;
    let features = match (framing.is_patch, framing.in_colour) {
        (true, false) => 4000,
        (true, true) => 5500,
        (false, _) => 9000,
    };
    let row = 2 * features * size_of::<f32>() + SOLVER_BYTES;
    (memory.saturating_sub(OVERHEAD_BYTES) / row).clamp(LEAST_ROWS, PLENTY)
}

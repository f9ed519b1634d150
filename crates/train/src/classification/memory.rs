//! Keeping a model within the memory budget.

use itertools::Itertools;
use ocellus_core::{LearningError, Params, ProblemSize, Result};

use super::Learner;
use super::plan::Design;
use crate::features::{FeatureSet, Head};
use crate::loader::BATCH_BYTES;

/// Memory that would only save time, by holding rows or folds side by side, is taken up to this much.
pub(crate) const SPARE_BYTES: usize = 1 << 30;

/// How to spend memory on the folds of one design. No result depends on it.
pub(crate) struct Pace {
    /// Whether to hold the stateless rows of all samples while the folds run.
    pub preload: bool,
    pub folds_at_once: usize,
}

impl Learner<'_> {
    /// Refuses a model whose final fit is known not to fit. A learned extractor's share shows only later.
    pub fn check_memory(&self) -> Result<()> {
        for (design, candidates) in self.plan.by_design(0..self.plan.candidates.len()) {
            let design = &self.plan.designs[design];
            let size = self.largest_problem(design)?;
            self.afford(overhead(size) + row_bytes(size) * copies(&design.set), size)?;
            if design.set.transforms.is_empty() {
                self.room_to_work(size, &self.plan.params_of(&candidates))?;
            }
        }
        Ok(())
    }

    /// About what the largest fit takes, with the memory that only saves time.
    pub fn wanted_memory(&self) -> Result<usize> {
        let wanted = |(design, candidates): (usize, Vec<usize>)| {
            let (design, params) = (&self.plan.designs[design], self.plan.params_of(&candidates));
            let size = self.largest_problem(design)?;
            let work = self.family.memory(size, &params, SPARE_BYTES);
            Ok((overhead(size) + row_bytes(size) * copies(&design.set) + SPARE_BYTES).saturating_add(work))
        };
        let designs = self.plan.by_design(0..self.plan.candidates.len());
        designs.into_iter().map(wanted).fold_ok(0, usize::max)
    }

    /// The rows of the final fit, with the features that are known before it.
    pub fn largest_problem(&self, design: &Design) -> Result<ProblemSize> {
        Ok(self.size(self.feature_samples() * design.training_views.len(), 0, self.known_features(design)?))
    }

    /// The bytes that are left for the family once the rows are in memory, if they are enough.
    pub(crate) fn room_to_work(&self, size: ProblemSize, candidates: &[Params]) -> Result<usize> {
        let taken = overhead(size) + row_bytes(size);
        let room = self.experiment.context.budget.saturating_sub(taken);
        self.afford(taken.saturating_add(self.family.memory(size, candidates, room)), size).map(|()| room)
    }

    pub(crate) fn pace(
        &self,
        design: &Design,
        train: usize,
        held_out: usize,
        candidates: &[Params],
    ) -> Result<Pace> {
        let views = (design.training_views.len(), design.prediction_views.len());
        let size = self.size(train * views.0, held_out * views.1, self.known_features(design)?);
        let table = row_bytes(self.size((train + held_out) * (views.0 + views.1 - 1), 0, size.features));
        let room = self.experiment.context.budget.saturating_sub(overhead(size) + row_bytes(size));
        let work = self.family.memory(size, candidates, room);
        let fold = overhead(size) + row_bytes(size) * copies(&design.set) + work;
        let learns = design.set.extractions().iter().any(|extraction| extraction.learns);
        let allowed = self.experiment.context.budget / if learns { 4 } else { 1 };
        let preload = table <= SPARE_BYTES && table + fold <= allowed;
        let spare = allowed.min(SPARE_BYTES).saturating_sub(if preload { table } else { 0 });
        Ok(Pace { preload, folds_at_once: if learns || !preload { 1 } else { (spare / fold).max(1) } })
    }

    pub(crate) fn size(&self, rows: usize, held_out: usize, features: usize) -> ProblemSize {
        ProblemSize { rows, held_out, features, classes: self.experiment.dataset.classes.len() }
    }

    fn known_features(&self, design: &Design) -> Result<usize> {
        Ok(self.experiment.stateless_leaves(&design.set)?.iter().map(|leaf| leaf.extractor.features()).sum())
    }

    fn afford(&self, bytes: usize, size: ProblemSize) -> Result<()> {
        let (ProblemSize { rows, features, .. }, budget) = (size, self.experiment.context.budget);
        (bytes <= budget)
            .ok_or_else(|| LearningError::RowsExceedMemory { rows, features, needed: bytes, budget }.into())
    }
}

fn row_bytes(size: ProblemSize) -> usize {
    (size.rows + size.held_out) * size.features * size_of::<f32>()
}

/// The program, the manifest, and the batches that are on their way to and from the store.
fn overhead(size: ProblemSize) -> usize {
    (32 << 20) + 512 * size.rows + (3 * row_bytes(size)).min(5 * BATCH_BYTES)
}

/// Joining sets holds their rows twice for a moment.
fn copies(set: &FeatureSet) -> usize {
    if matches!(set.head, Head::Concat(_)) { 2 } else { 1 }
}

//! Keeping a model within the memory budget.

use bytesize::ByteSize;
use ocellus_core::{Error, Params, ProblemSize, Result};
use sysinfo::{MemoryRefreshKind, RefreshKind, System};

use super::Learner;
use super::corpus::BATCH_BYTES;
use crate::file::{Design, FeatureSet, Head};

/// Memory that would only save time, by holding rows or folds side by side, is taken up to this much.
const SPARE_BYTES: usize = 1 << 30;

/// Three quarters of what the machine, or the process's control group, has.
pub fn default_budget() -> usize {
    let system = System::new_with_specifics(
        RefreshKind::nothing().with_memory(MemoryRefreshKind::nothing().with_ram()),
    );
    let Ok(system) = system else { return usize::MAX };
    let limit = system.cgroup_limits().map_or(u64::MAX, |limits| limits.total_memory);
    usize::try_from(system.total_memory().min(limit) / 4 * 3).unwrap_or(usize::MAX)
}

/// How to spend memory on the folds of one design. No result depends on it.
pub(super) struct Pace {
    /// Whether to hold the stateless rows of all samples while the folds run.
    pub preload: bool,
    pub folds_at_once: usize,
}

impl Learner<'_> {
    /// Refuses a model whose final fit is known not to fit. A learned extractor's share shows only later.
    pub fn check_memory(&self) -> Result<()> {
        for (design, candidates) in self.plan.by_design(0..self.plan.candidates.len()) {
            let design = &self.plan.designs[design];
            let size = self.size(
                self.feature_samples() * design.training_views.len(),
                0,
                self.known_features(design)?,
            );
            self.afford(overhead(size) + row_bytes(size) * copies(&design.set), size)?;
            if design.set.transforms.is_empty() {
                self.room_to_work(size, &self.plan.params_of(&candidates))?;
            }
        }
        Ok(())
    }

    /// The bytes that are left for the family once the rows are in memory, if they are enough.
    pub(super) fn room_to_work(&self, size: ProblemSize, candidates: &[Params]) -> Result<usize> {
        let taken = overhead(size) + row_bytes(size);
        let room = self.study.budget.saturating_sub(taken);
        self.afford(taken.saturating_add(self.family.memory(size, candidates, room)), size).map(|()| room)
    }

    pub(super) fn pace(
        &self,
        design: &Design,
        train: usize,
        held_out: usize,
        candidates: &[Params],
    ) -> Result<Pace> {
        let views = (design.training_views.len(), design.prediction_views.len());
        let size = self.size(train * views.0, held_out * views.1, self.known_features(design)?);
        let table = row_bytes(self.size((train + held_out) * (views.0 + views.1 - 1), 0, size.features));
        let room = self.study.budget.saturating_sub(overhead(size) + row_bytes(size));
        let work = self.family.memory(size, candidates, room);
        let fold = overhead(size) + row_bytes(size) * copies(&design.set) + work;
        let learns = design.set.extractions().iter().any(|extraction| extraction.learns);
        let allowed = self.study.budget / if learns { 4 } else { 1 };
        let preload = table <= SPARE_BYTES && table + fold <= allowed;
        let spare = allowed.min(SPARE_BYTES).saturating_sub(if preload { table } else { 0 });
        Ok(Pace { preload, folds_at_once: if learns || !preload { 1 } else { (spare / fold).max(1) } })
    }

    pub(super) fn size(&self, rows: usize, held_out: usize, features: usize) -> ProblemSize {
        ProblemSize { rows, held_out, features, classes: self.study.dataset.classes.len() }
    }

    fn known_features(&self, design: &Design) -> Result<usize> {
        Ok(self.study.stateless_leaves(&design.set)?.iter().map(|leaf| leaf.extractor.features()).sum())
    }

    fn afford(&self, bytes: usize, size: ProblemSize) -> Result<()> {
        if bytes <= self.study.budget {
            return Ok(());
        }
        let [needed, budget] = [bytes, self.study.budget].map(|bytes| ByteSize(bytes as u64));
        let ProblemSize { rows, features, .. } = size;
        Err(Error::new(format!(
            "{rows} rows of {features} features need an estimated {needed} of memory, and the budget is {budget}"
        ))
        .remedy("raise --memory, or use fewer features (a smaller `resize`), fewer copies or fewer pictures"))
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

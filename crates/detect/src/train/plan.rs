//! How to train a detector.

use ocellus_core::{LearningError, Result};

use super::{StageLearner, TrainingSettings};

pub struct Plan<'a> {
    pub settings: &'a TrainingSettings,
    pub scanner: StageLearner<'a>,
    pub verifier: Option<StageLearner<'a>>,
    pub seed: u64,
    /// The bytes that training may use.
    pub memory: usize,
}

impl Plan<'_> {
    /// The random negatives count as one round.
    pub(super) fn negatives_per_round(&self) -> usize {
        self.scanner.negatives.div_ceil(self.settings.rounds + 1)
    }
}

pub fn afford(bytes: usize, budget: usize) -> Result<()> {
    (bytes <= budget).ok_or_else(|| LearningError::WindowsExceedMemory { excess: bytes - budget }.into())
}

//! Complete trees in flat arrays.

use ocellus_artifact::stored;
use serde::{Deserialize, Serialize};

pub const MOST_DEPTH: usize = 5;

#[derive(Default)]
pub struct Trees {
    /// For each tree, a level after another: the children of test `i` are `2i + 1` and `2i + 2`.
    pub tests: Vec<Test>,
    /// For each tree, from left to right.
    pub leaves: Vec<f32>,
    /// For each tree, the sum so far below which a window is given up.
    pub floors: Vec<f32>,
}
stored! { Trees { tests: Vec<Test>, leaves: Vec<f32>, floors: Vec<f32> } }

/// A row goes right if its probe is above the threshold.
#[derive(Clone, Copy, Default)]
pub struct Test {
    pub probe: Probe,
    pub threshold: f32,
}
stored! { Test { probe: Probe, threshold: f32 } }

/// A feature less another; if both are the same, the feature itself.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Probe(pub u32, pub u32);

impl Probe {
    /// What the second feature is multiplied by before it is subtracted.
    #[inline(always)]
    pub fn factor(self) -> f32 {
        f32::from(self.0 != self.1)
    }

    #[inline(always)]
    pub fn of(self, row: &[f32]) -> f32 {
        row[self.0 as usize] - self.factor() * row[self.1 as usize]
    }
}

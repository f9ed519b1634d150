//! The rows and features that one tree of a booster may see.

use ocellus_core::{Error, Result, generator};
use rand::RngExt;

use crate::{Binned, Growth, sample_features};

/// Shares of the rows, of the features for each tree, and of a tree's features for each node.
#[derive(Clone, Copy)]
pub struct Sampling {
    pub subsample: f64,
    pub colsample_bytree: f64,
    pub colsample_bynode: f64,
}

/// What one tree drew.
pub struct Sample {
    /// Ascending.
    pub features: Vec<u32>,
    pub features_per_node: usize,
    left_out: Vec<usize>,
    seed: u64,
}

impl Sampling {
    pub fn check(&self) -> Result<()> {
        let require =
            |share: f64, key| Error::require(share > 0.0 && share <= 1.0, key, "above 0 and at most 1");
        require(self.subsample, "subsample")?;
        require(self.colsample_bytree, "colsample_bytree")?;
        require(self.colsample_bynode, "colsample_bynode")
    }

    /// The draw for the tree with this `index` in its ensemble.
    pub fn draw(&self, binned: &Binned, seed: u64, index: usize) -> Sample {
        let mut generator = generator(seed, "tree sample", index as u64);
        let count = |features: &[u32], share: f64| ((share * features.len() as f64) as usize).max(1);
        let mut features = binned.all_features();
        if self.colsample_bytree < 1.0 {
            features = sample_features(&features, count(&features, self.colsample_bytree), &mut generator);
            features.sort_unstable();
        }
        let mut left_out = Vec::new();
        if self.subsample < 1.0 {
            left_out.extend((0..binned.rows()).filter(|_| !generator.random_bool(self.subsample)));
        }
        let features_per_node = count(&features, self.colsample_bynode);
        Sample { features_per_node, features, left_out, seed: generator.random() }
    }
}

impl Sample {
    /// Zeroes the values of the rows that were not drawn.
    pub fn mask(&self, values: &mut [f32]) {
        self.left_out.iter().for_each(|&row| values[row] = 0.0);
    }

    pub fn growth(&self, max_depth: usize) -> Growth<'_> {
        let Self { features_per_node, seed, .. } = *self;
        Growth { features_per_node, seed, ..Growth::new(max_depth, &self.features) }
    }
}

//! The memory that growing trees takes.

use ocellus_core::ProblemSize;

use crate::LANES;
use crate::target::{Entry, Pair};

/// What the memory of one candidate depends on.
pub struct Demand {
    pub max_bin: usize,
    /// 1 for a target of gradients, and the number of classes for one of classes.
    pub planes: usize,
    pub max_depth: usize,
    /// Nodes that draw features of their own keep no histograms for their children.
    pub draws_features: bool,
    pub trees: usize,
}

/// Of a split and a leaf, in a model and in the two copies that saving it makes.
const LEAF_BYTES: usize = 3 * 28;
/// A tree that is grown out on noisy labels has about so many rows to a leaf.
const ROWS_PER_LEAF: usize = 5;

impl Demand {
    /// The bytes of the bins, the held-out rows, the model, and a tree that grows on each thread.
    pub fn bytes(&self, ProblemSize { rows, held_out, features, .. }: ProblemSize) -> usize {
        let nodes_at = |depth: usize| 1 << depth.min(30);
        let slots = self.max_bin.min(rows).max(1).next_multiple_of(LANES);
        let binned = features * (4 * (rows + held_out) + slots * size_of::<[f32; 2]>());
        let keeps = !self.draws_features && self.max_depth > 1;
        let kept = if keeps { (rows / (slots * self.planes)).min(nodes_at(self.max_depth - 2)) } else { 0 };
        let growing =
            kept * features * self.planes * slots * size_of::<Pair>() + 4 * rows * size_of::<Entry>();
        let leaves = self.trees.saturating_mul((rows / ROWS_PER_LEAF).min(nodes_at(self.max_depth)));
        leaves.saturating_mul(LEAF_BYTES).saturating_add(binned + rayon::current_num_threads() * growing)
    }
}

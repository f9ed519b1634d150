//! A tree as one flat array.

use ocellus_artifact::stored;

/// When many rows go down a tree, its first splits are each tried on all of them. That beats following
/// each row's own path, until few of the rows reach a split.
pub(crate) const BROADCAST_SPLITS: usize = 63;

/// Nodes are numbered splits first, each after its parent, and then leaves: with `n` splits, node
/// `n + i` is leaf `i` of `n + 1`. A tree without splits is one leaf.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Tree {
    pub splits: Vec<Split>,
}
stored! { Tree { splits: Vec<Split> } }

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Split {
    pub feature: u32,
    pub threshold: f32,
    /// The node for values up to the threshold, and the node for those above it.
    pub children: [u32; 2],
}
stored! { Split { feature: u32, threshold: f32, children: [u32; 2] } }

impl Tree {
    pub fn leaf_count(&self) -> usize {
        self.splits.len() + 1
    }

    /// The leaf of one row, given its `value` of a feature.
    #[inline]
    pub fn leaf(&self, value: impl Fn(usize) -> f32) -> usize {
        let mut node = 0;
        while let Some(split) = self.splits.get(node) {
            node = split.children[usize::from(value(split.feature as usize) > split.threshold)] as usize;
        }
        node - self.splits.len()
    }

    /// Whether every row with so many `features` reaches a leaf. A tree from a file may not be.
    pub fn is_sound(&self, features: usize) -> bool {
        self.splits.iter().enumerate().all(|(node, split)| {
            let later = node + 1..=2 * self.splits.len();
            (split.feature as usize) < features
                && split.children.iter().all(|&child| later.contains(&(child as usize)))
        })
    }
}

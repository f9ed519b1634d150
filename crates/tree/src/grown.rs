//! A tree as it was grown, with what training knows about each node.

use crate::{Split, Tree};

/// The root comes first, and every node after its parent.
#[derive(Clone, Debug, PartialEq)]
pub struct Grown {
    pub nodes: Vec<Node>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Node {
    pub rows: usize,
    pub depth: usize,
    /// As the [`Target`](crate::Target) defines them.
    pub sums: Vec<f64>,
    /// `None` for a leaf.
    pub branch: Option<Branch>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Branch {
    pub feature: u32,
    pub threshold: f32,
    pub gain: f64,
    /// The position of the left child. The right one follows it.
    pub left: usize,
}

impl Grown {
    /// The splits alone. Its leaves are numbered in the order of [`leaves`](Self::leaves).
    pub fn tree(&self) -> Tree {
        // The next number for a split, and for a leaf.
        let mut next = [0, self.branches().count() as u32];
        let number = |node: &Node| {
            let next = &mut next[usize::from(node.branch.is_none())];
            std::mem::replace(next, *next + 1)
        };
        let numbers: Vec<_> = self.nodes.iter().map(number).collect();
        let split = |&Branch { feature, threshold, left, .. }| Split {
            feature,
            threshold,
            children: [numbers[left], numbers[left + 1]],
        };
        Tree { splits: self.branches().map(split).collect() }
    }

    pub fn leaves(&self) -> impl Iterator<Item = &Node> {
        self.nodes.iter().filter(|node| node.branch.is_none())
    }

    pub fn branches(&self) -> impl Iterator<Item = &Branch> {
        self.nodes.iter().filter_map(|node| node.branch.as_ref())
    }

    /// The tree with only those splits that `keeps` allows, and whose ancestors it allows.
    #[must_use]
    pub fn pruned(&self, keeps: impl Fn(&Node) -> bool) -> Self {
        let mut nodes = vec![self.nodes[0].clone()];
        let mut next = 0;
        while let Some(node) = nodes.get(next) {
            let branch = node.branch.filter(|_| keeps(node));
            nodes[next].branch = branch.map(|branch| Branch { left: nodes.len(), ..branch });
            if let Some(Branch { left, .. }) = branch {
                nodes.extend_from_slice(&self.nodes[left..left + 2]);
            }
            next += 1;
        }
        Self { nodes }
    }
}

/// Adds up what each feature gains over the trees of an ensemble.
pub struct Importances {
    gains: Vec<f64>,
    splits: Vec<u64>,
}

impl Importances {
    pub fn new(features: usize) -> Self {
        Self { gains: vec![0.0; features], splits: vec![0; features] }
    }

    /// Counts a tree's gains as they are.
    pub fn add(&mut self, grown: &Grown) {
        self.add_scaled(grown, 1.0);
    }

    /// Counts a tree's gains scaled so that they add up to `weight`.
    pub fn add_shares(&mut self, grown: &Grown, weight: f64) {
        let total: f64 = grown.branches().map(|branch| branch.gain).sum();
        if total > 0.0 {
            self.add_scaled(grown, weight / total);
        }
    }

    fn add_scaled(&mut self, grown: &Grown, scale: f64) {
        for branch in grown.branches() {
            self.gains[branch.feature as usize] += scale * branch.gain;
            self.splits[branch.feature as usize] += 1;
        }
    }

    /// Each feature's share of all gain.
    pub fn by_total_gain(&self) -> Vec<f32> {
        shares(&self.gains)
    }

    /// Each feature's mean gain per split, scaled to add up to 1.
    pub fn by_mean_gain(&self) -> Vec<f32> {
        let means: Vec<_> =
            self.gains.iter().zip(&self.splits).map(|(gain, &splits)| gain / splits.max(1) as f64).collect();
        shares(&means)
    }
}

fn shares(values: &[f64]) -> Vec<f32> {
    let total = values.iter().sum::<f64>().max(f64::MIN_POSITIVE);
    values.iter().map(|value| (value / total) as f32).collect()
}

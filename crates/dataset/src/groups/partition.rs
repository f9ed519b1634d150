//! Sets of pictures, by their positions.

use std::hash::Hash;

use itertools::Itertools;

/// Disjoint sets of indices, each led by its smallest.
pub struct Partition {
    parents: Vec<usize>,
}

impl Partition {
    pub fn new(count: usize) -> Self {
        Self { parents: (0..count).collect() }
    }

    pub fn leader(&mut self, mut index: usize) -> usize {
        while self.parents[index] != index {
            self.parents[index] = self.parents[self.parents[index]];
            index = self.parents[index];
        }
        index
    }

    /// Says whether the two were apart.
    pub fn join(&mut self, a: usize, b: usize) -> bool {
        let (a, b) = (self.leader(a), self.leader(b));
        self.parents[a.max(b)] = a.min(b);
        a != b
    }

    /// Joins the members of each set, and gives the first two that were apart.
    pub fn join_all(&mut self, sets: &[Vec<usize>]) -> Option<[usize; 2]> {
        let pairs = sets.iter().flat_map(|set| set.array_windows().copied());
        pairs.filter(|&[a, b]| self.join(a, b)).reduce(|first, _| first)
    }

    /// The leader of each index.
    pub fn leaders(&mut self) -> Vec<usize> {
        (0..self.parents.len()).map(|index| self.leader(index)).collect()
    }

    /// Those with more than one member.
    pub fn sets(&mut self) -> Vec<Vec<usize>> {
        sets_of(self.leaders().into_iter().map(Some))
    }
}

/// The positions that share their key with another, set by set, in order.
pub fn sets_of<K: Hash + Eq>(keys: impl Iterator<Item = Option<K>>) -> Vec<Vec<usize>> {
    let keyed = keys.enumerate().filter_map(|(position, key)| Some((key?, position)));
    keyed.into_group_map().into_values().filter(|set| set.len() > 1).sorted().collect()
}

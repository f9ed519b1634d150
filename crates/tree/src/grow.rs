//! Grows one tree, a depth at a time, each node split greedily where it gains most.

use std::ops::Range;

use ocellus_core::random::Generator;
use rand::{RngExt, SeedableRng};

use crate::search::{Cut, Method, Search, Task};
use crate::target::{Criterion, Entry, Pair};
use crate::{Binned, Branch, Grown, Node, Target};

/// How far a tree may grow, and on which features.
#[derive(Clone, Copy)]
pub struct Growth<'a> {
    pub max_depth: usize,
    /// A node with fewer rows is not split.
    pub min_split: usize,
    /// Of equally good splits, the one on the earliest of these wins.
    pub features: &'a [u32],
    /// Each node draws this many of the `features`, by `seed` and its own path from the root.
    pub features_per_node: usize,
    pub seed: u64,
}

impl<'a> Growth<'a> {
    /// No limit but depth, with all of `features` open to every node.
    pub fn new(max_depth: usize, features: &'a [u32]) -> Self {
        Self { max_depth, min_split: 2, features, features_per_node: usize::MAX, seed: 0 }
    }
}

/// Uses all threads where the tree is large enough to gain by them; the result is the same on any number.
pub fn grow(binned: &Binned, target: &Target, growth: &Growth) -> Grown {
    ocellus_core::check_interrupt();
    let Target { entries, criterion } = target;
    let (own, spare, criterion) = (entries.clone(), entries.clone(), *criterion);
    let mut grower = Grower { binned, growth, criterion, entries: own, spare, nodes: Vec::new() };
    let mut search = Search::new(binned, growth.features.len().min(growth.features_per_node));
    let root = grower.sprout(0..entries.len(), criterion.totals(entries), 0, growth.seed);
    let (mut buds, mut tasks): (Vec<_>, Vec<_>) = [root].into_iter().filter(|(_, task)| task.wanted).unzip();
    while !tasks.is_empty() {
        let cuts = search.best_cuts(&tasks, &grower.entries);
        let mut next = Vec::new();
        for (index, (task, cut)) in tasks.iter().zip(cuts).enumerate() {
            if let Some(children) = cut.and_then(|cut| grower.split(&buds[index], task, cut)) {
                schedule(children, task.kept.then_some(index), &mut next);
            }
        }
        (buds, tasks) = next.into_iter().unzip();
    }
    Grown { nodes: grower.nodes }
}

struct Grower<'a> {
    binned: &'a Binned,
    growth: &'a Growth<'a>,
    criterion: Criterion,
    /// Each node's entries lie together, in the target's order.
    entries: Vec<Entry>,
    spare: Vec<Entry>,
    nodes: Vec<Node>,
}

/// A node that may yet be split.
struct Bud {
    node: usize,
    child_seeds: [u64; 2],
}

type Shoot<'a> = (Bud, Task<'a>);

impl<'a> Grower<'a> {
    /// Adds a node, and plans its search.
    fn sprout(&mut self, range: Range<usize>, totals: Vec<Pair>, depth: usize, seed: u64) -> Shoot<'a> {
        let (rows, sums) = (range.len(), self.criterion.sums(&totals));
        let entries = &self.entries[range.clone()];
        let mut bud = Bud { node: self.nodes.len(), child_seeds: [0; 2] };
        let mut task = Task::new(self.binned, &self.criterion, range, totals, self.growth.features);
        task.wanted = depth < self.growth.max_depth
            && rows >= self.growth.min_split.max(2)
            && self.criterion.may_split(entries, &sums);
        if task.wanted && self.samples_features() {
            let mut generator = Generator::seed_from_u64(seed);
            bud.child_seeds = generator.random();
            task.features = self.draw_features(entries, &mut generator).into();
        } else if task.wanted && task.method == Method::Count && depth + 1 < self.growth.max_depth {
            // For fewer rows, counting is as quick as subtracting. This also bounds the memory by the data's.
            task.kept = rows > self.binned.layout.slots() * task.totals.len();
        }
        self.nodes.push(Node { rows, depth, sums, branch: None });
        (bud, task)
    }

    fn samples_features(&self) -> bool {
        self.growth.features_per_node < self.growth.features.len()
    }

    /// If every feature drawn is constant in the node, one that is not takes their place.
    fn draw_features(&self, entries: &[Entry], generator: &mut Generator) -> Vec<u32> {
        let all = self.growth.features;
        let varies = |feature: &u32| {
            let slots = self.binned.slots(*feature);
            entries.iter().any(|entry| slots.of(entry.row) != slots.of(entries[0].row))
        };
        let drawn = sample_features(all, self.growth.features_per_node, generator);
        if drawn.iter().any(varies) {
            return drawn;
        }
        sample_features(all, all.len(), generator).into_iter().find(varies).into_iter().collect()
    }

    fn split(&mut self, bud: &Bud, task: &Task, cut: Cut) -> Option<[Shoot<'a>; 2]> {
        let Range { start, end } = task.entries;
        let (middle, threshold) = self.partition(start..end, cut);
        let left = self.criterion.totals(&self.entries[start..middle]);
        let right: Vec<_> = task.totals.iter().zip(&left).map(|(total, left)| total - left).collect();
        let score = |totals: &[Pair]| self.criterion.score(&self.criterion.sums(totals));
        let parent = &self.nodes[bud.node];
        let gain = score(&left) + score(&right) - self.criterion.score(&parent.sums);
        if !self.criterion.accepts(gain, &parent.sums) {
            return None;
        }
        let depth = parent.depth + 1;
        let branch = Branch { feature: cut.feature, threshold, gain: gain.max(0.0), left: self.nodes.len() };
        self.nodes[bud.node].branch = Some(branch);
        let first = self.sprout(start..middle, left, depth, bud.child_seeds[0]);
        Some([first, self.sprout(middle..end, right, depth, bud.child_seeds[1])])
    }

    /// Moves the entries that go left to the front. Gives their end, and the middle of the gap to the others.
    fn partition(&mut self, range: Range<usize>, cut: Cut) -> (usize, f32) {
        let (slots, layout) = (self.binned.slots(cut.feature), self.binned.layout);
        let entries = &mut self.entries[range.clone()];
        let (mut lefts, mut rights) = (0, 0);
        // Distances from the cut wrap around on the wrong side, so the loop needs no branch.
        let (mut below, mut above) = (u32::MAX, u32::MAX);
        for index in 0..entries.len() {
            let entry = entries[index];
            let bin = layout.bin(slots.of(entry.row));
            (entries[lefts], self.spare[rights]) = (entry, entry);
            lefts += usize::from(bin <= cut.bin);
            rights += usize::from(bin > cut.bin);
            below = below.min(cut.bin.wrapping_sub(bin));
            above = above.min(bin.wrapping_sub(cut.bin + 1));
        }
        entries[lefts..].copy_from_slice(&self.spare[..rights]);
        (range.start + lefts, self.binned.threshold(cut.feature, cut.bin - below, cut.bin + 1 + above))
    }
}

/// Queues two siblings. The larger's histogram comes from its `parent`'s, if that was kept.
fn schedule<'a>(mut children: [Shoot<'a>; 2], parent: Option<usize>, next: &mut Vec<Shoot<'a>>) {
    children.sort_by_key(|(_, task)| task.entries.len());
    match (&mut children, parent) {
        ([(_, smaller), (_, larger)], Some(parent)) if larger.wanted => {
            (smaller.method, larger.method) = (Method::Count, Method::Remainder(parent));
            next.extend(children);
        }
        _ => next.extend(children.into_iter().filter(|(_, task)| task.wanted)),
    }
}

/// `count` of the `features`, in random order.
pub fn sample_features(features: &[u32], count: usize, generator: &mut Generator) -> Vec<u32> {
    let positions = rand::seq::index::sample(generator, features.len(), count.min(features.len()));
    positions.into_iter().map(|position| features[position]).collect()
}

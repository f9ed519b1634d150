//! Candidates that differ only in their limits share each tree's randomness, and so most of its splits.
//!
//! A lower `max_depth` or a higher `min_samples_split` only cuts a tree back. A higher `min_samples_leaf`
//! only takes splits off the table, so the best one stays the best for as long as it is allowed.

use ocellus_core::{Params, Sink, Training};
use ocellus_tree::{Grown, Member, SharedFold};

use crate::fit::{Plot, in_batches, member, no_votes};
use crate::model::scores_from_votes;
use crate::params::{ForestParams, Limits};

const SHARED: [&str; 4] = ["trees", "max_depth", "min_samples_split", "min_samples_leaf"];

/// A long search is cut into about this many groups, so that an interruption loses little of it.
const GROUPS: usize = 8;

/// Candidates with similar leaf sizes go together, as they have most in common.
pub fn groups(candidates: &[Params]) -> Vec<Vec<usize>> {
    let min_leaf = |index: &usize| {
        ForestParams::read(&candidates[*index]).map_or(0, |params| params.min_samples_leaf.to_bits())
    };
    let size = candidates.len().div_ceil(GROUPS).clamp(8, 128);
    let mut alike = Params::group_ignoring(candidates, &SHARED);
    alike.iter_mut().for_each(|members| members.sort_by_cached_key(min_leaf));
    alike.iter().flat_map(|members| members.chunks(size)).map(<[usize]>::to_vec).collect()
}

/// The candidates of `group` differ only in the [`SHARED`] settings.
pub fn sweep(group: &[ForestParams], train: &Training, shared: &SharedFold, sink: &mut Sink) {
    let Some(largest) = group.iter().max_by_key(|params| params.trees) else { return };
    let binned = shared.binned(largest.max_bin);
    let mut order: Vec<_> = group.iter().map(|params| params.limits(binned.rows())).enumerate().collect();
    order.sort_by_key(|(_, limits)| limits.min_leaf);
    let versions_of_tree = |index: usize| {
        let wanted: Vec<_> =
            order.iter().copied().filter(|(candidate, _)| index < group[*candidate].trees).collect();
        versions(Plot::new(largest, train, binned, index), &wanted)
    };
    let mut tallies: Vec<_> = group.iter().map(|_| shared.tally(&no_votes(train))).collect();
    for (candidate, member) in in_batches(largest.trees, versions_of_tree).flatten() {
        tallies[candidate].add(&[member]);
    }
    for (candidate, tally) in tallies.iter().enumerate() {
        sink(candidate, scores_from_votes(&tally.sums(), group[candidate].trees));
    }
}

/// The tree that each candidate would grow on `plot`. `wanted` ascends by leaf size.
fn versions(mut plot: Plot, wanted: &[(usize, Limits)]) -> Vec<(usize, Member)> {
    let mut stock: Option<Grown> = None;
    let version = |(position, &(candidate, limits)): (usize, &(usize, Limits))| {
        let cut_back = |stock: &Grown| stock.pruned(|node| limits.allow_splitting(node));
        let fits = |grown: &Grown| grown.nodes[1..].iter().all(|node| node.rows >= limits.min_leaf);
        let grown = stock.as_ref().map(cut_back).filter(fits).unwrap_or_else(|| {
            let for_the_rest =
                wanted[position..].iter().map(|(_, limits)| *limits).fold(limits, Limits::loosest);
            cut_back(stock.insert(plot.grow(for_the_rest)))
        });
        (candidate, member(&grown))
    };
    wanted.iter().enumerate().map(version).collect()
}

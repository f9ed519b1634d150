//! Close pairs among n points in O(n log n), by random projection trees (Dasgupta and Freund, 2008).
//!
//! A tree halves the points, again and again, at the median along the line through two of them. Close points
//! seldom part, so they meet in a leaf of at least one tree, and only the points of one leaf are compared.

use itertools::Itertools;
use ocellus_core::random::{Generator, generator};
use rand::RngExt;
use rayon::prelude::*;

use super::fingerprint::Sketch;

const TREES: u64 = 8;
const LEAF_POINTS: usize = 40;

/// The pairs `i < j`, in order, that lie within the larger of their two `reaches`. A rare one may be missed.
pub fn close_pairs(points: &[Sketch], reaches: &[f32]) -> Vec<(usize, usize)> {
    let is_close = |&(i, j): &(usize, usize)| {
        let step = difference(&points[i], &points[j]);
        dot(&step, &step) as f32 <= reaches[i].max(reaches[j]).powi(2)
    };
    let pairs_of_tree = |tree| {
        let mut members: Vec<_> = (0..points.len()).map(|index| (0, index)).collect();
        let mut pairs = Vec::new();
        visit_leaves(points, &mut members, &mut generator(0, "neighbours", tree), &mut |leaf| {
            let all = leaf.iter().map(|&(_, index)| index).sorted().array_combinations();
            pairs.extend(all.map(|[i, j]| (i, j)).filter(is_close));
        });
        pairs
    };
    let mut pairs: Vec<_> = (0..TREES).into_par_iter().flat_map_iter(pairs_of_tree).collect();
    pairs.par_sort_unstable();
    pairs.dedup();
    pairs
}

/// A point's position along the current line, and its index.
type Member = (i32, usize);

fn visit_leaves(
    points: &[Sketch],
    members: &mut [Member],
    random: &mut Generator,
    visit: &mut impl FnMut(&[Member]),
) {
    if members.len() <= LEAF_POINTS {
        return visit(members);
    }
    let [from, to] = [(); 2].map(|()| &points[members[random.random_range(0..members.len())].1]);
    let line = difference(from, to);
    members.iter_mut().for_each(|(position, index)| *position = dot(&line, &points[*index]));
    let middle = members.len() / 2;
    members.select_nth_unstable(middle);
    let (lower, upper) = members.split_at_mut(middle);
    visit_leaves(points, lower, random, visit);
    visit_leaves(points, upper, random, visit);
}

fn difference(a: &Sketch, b: &Sketch) -> Sketch {
    std::array::from_fn(|index| a[index] - b[index])
}

fn dot(a: &Sketch, b: &Sketch) -> i32 {
    a.iter().zip(b).map(|(&a, &b)| i32::from(a) * i32::from(b)).sum()
}

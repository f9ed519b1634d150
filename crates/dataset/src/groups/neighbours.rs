//! Close pairs among n points in O(n log n), by random projection trees (Dasgupta and Freund, 2008).
//!
//! A tree halves the points, again and again, at the median along the line through two of them. Close points
//! seldom part, so they meet in a leaf of at least one tree, and only the points of one leaf are compared.

use itertools::Itertools;
use ocellus_core::random::{Generator, generator};
use rand::RngExt;
use rayon::prelude::*;

use crate::fingerprint::Sketch;

const TREES: u64 = 8;
const LEAF_POINTS: usize = 40;
const NEAREST: usize = 4;

/// The pairs `i < j`, in order, that lie within the larger of their two `reaches`. A rare one may be missed.
pub fn close_pairs(points: &[Sketch], reaches: &[f32]) -> Vec<(usize, usize)> {
    let is_close = |&(i, j): &(usize, usize)| {
        let step = difference(&points[i], &points[j]);
        dot(&step, &step) as f32 <= reaches[i].max(reaches[j]).powi(2)
    };
    let pairs_of_tree = |tree| {
        let mut pairs = Vec::new();
        visit_tree(points, tree, |leaf| {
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

/// Each point with the few nearest that are not in its own cluster, as far as the trees find them.
pub fn nearest_pairs(points: &[Sketch], clusters: &[usize]) -> Vec<[usize; 2]> {
    type Nearest = [(i32, usize); NEAREST];
    let admit = |nearest: &mut Nearest, other: (i32, usize)| {
        if other < nearest[NEAREST - 1] && !nearest.contains(&other) {
            nearest[NEAREST - 1] = other;
            nearest.sort_unstable();
        }
    };
    let of_tree = |tree| {
        let mut nearest = vec![[(i32::MAX, 0); NEAREST]; points.len()];
        visit_tree(points, tree, |leaf| {
            let pairs = leaf.iter().map(|&(_, index)| index).array_combinations();
            for [i, j] in pairs.filter(|&[i, j]| clusters[i] != clusters[j]) {
                let step = difference(&points[i], &points[j]);
                let distance = dot(&step, &step);
                admit(&mut nearest[i], (distance, j));
                admit(&mut nearest[j], (distance, i));
            }
        });
        nearest
    };
    let merge = |mut ours: Vec<Nearest>, theirs: Vec<Nearest>| {
        ours.iter_mut()
            .zip(theirs)
            .for_each(|(ours, theirs)| theirs.into_iter().for_each(|it| admit(ours, it)));
        ours
    };
    let nearest = (0..2 * TREES).into_par_iter().map(of_tree).reduce_with(merge).unwrap_or_default();
    let pairs = |(i, nearest): (usize, Nearest)| {
        nearest.into_iter().filter(|it| it.0 < i32::MAX).map(move |(_, j)| [i, j])
    };
    nearest.into_iter().enumerate().flat_map(pairs).collect()
}

fn visit_tree(points: &[Sketch], tree: u64, mut visit: impl FnMut(&[Member])) {
    let mut members: Vec<_> = (0..points.len()).map(|index| (0, index)).collect();
    visit_leaves(points, &mut members, &mut generator(0, "neighbours", tree), &mut visit);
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

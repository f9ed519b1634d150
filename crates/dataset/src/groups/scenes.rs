//! Pictures of one scene, told from things that merely look alike.
//!
//! Likely pairs are aligned, and then joined from the closest on (single linkage). A cluster is a scene if it is an
//! island: its members are much closer to each other than any is to another picture. Digits and parts on a conveyor
//! shade into one another, and form none.

use std::collections::HashSet;

use itertools::Itertools;
use rayon::prelude::*;

use super::clue::{Census, Clue};
use crate::alignment::Detail;

use super::neighbours::nearest_pairs;
use super::partition::{Partition, sets_of};
use super::sequences::Order;

/// Shaken frames lie near a distance of 0.1, those with a moving subject near 0.25, and unrelated photos above 0.7.
const MOST_DISTANCE: f32 = 0.45;
const UNRELATED: f32 = 0.8;
/// Most blocks of two frames share a texture of 0.2 to 0.6, those of bottles about 0.12, and those of drawn shapes less.
const TEXTURE: f32 = 0.2;
/// In the first round each picture meets its nearest others, and then a few of each cluster meet those of the others.
const ROUNDS: usize = 6;
const ENVOYS: usize = 3;

/// A distance, and the two pictures.
type Edge = (f32, [usize; 2]);

pub fn scenes(clues: &[Clue], orders: &[Order]) -> Vec<Vec<usize>> {
    let mut edges = edges(clues, orders);
    edges.sort_by(|a, b| a.0.total_cmp(&b.0));
    let (census, mut clusters, mut scenes) =
        (Census::new(clues), Partition::new(clues.len()), Partition::new(clues.len()));
    // Under each cluster's leader: its members, and the edge by which its last two parts joined.
    let mut members = Vec::from_fn(clues.len(), |at| (vec![at], Edge::default()));
    let mut close = |(set, (inner, last)): &(Vec<usize>, Edge), outer: f32| {
        let is_island = set.len() > 1 && *inner <= MOST_DISTANCE && outer >= 1.5 * inner + 0.05;
        if is_island && is_scene(clues, &census, set, *last) {
            scenes.join_all(std::slice::from_ref(set));
        }
    };
    for (distance, pair) in edges {
        let [a, b] = pair.map(|at| clusters.leader(at));
        if clusters.join(a, b) {
            let mut both = [a, b].map(|leader| std::mem::take(&mut members[leader]));
            both.iter().for_each(|cluster| close(cluster, distance));
            both.sort_by_key(|(set, _)| set.len());
            let [(smaller, _), (mut larger, _)] = both;
            larger.extend(smaller);
            members[a.min(b)] = (larger, (distance, pair));
        }
    }
    members.iter().for_each(|cluster| close(cluster, UNRELATED));
    scenes.sets()
}

/// The pairs that are not plainly unrelated, among enough pairs to show each cluster and its nearest outsider.
fn edges(clues: &[Clue], orders: &[Order]) -> Vec<Edge> {
    let has_detail = |at: &usize| clues[*at].facts.fingerprint.detail.is_some();
    let mut envoys = (0..clues.len()).filter(has_detail).collect_vec();
    let mut pairs =
        orders.iter().flat_map(Order::neighbours).filter(|pair| pair.iter().all(has_detail)).collect_vec();
    let (mut clusters, mut tried, mut edges) = (Partition::new(clues.len()), HashSet::new(), Vec::new());
    for _ in 0..ROUNDS {
        let outlines: Vec<_> = envoys.par_iter().map(|&at| clues[at].facts.fingerprint.outline()).collect();
        let leaders = envoys.iter().map(|&at| clusters.leader(at)).collect_vec();
        pairs.extend(
            nearest_pairs(&outlines, &leaders).into_iter().map(|pair| pair.map(|index| envoys[index])),
        );
        pairs.retain(|&[a, b]| tried.insert((a.min(b), a.max(b))));
        let edge = |pair| Some((distance(details(clues, pair)?)?, pair)).filter(|edge| edge.0 < UNRELATED);
        let found: Vec<Edge> = pairs.par_drain(..).filter_map(edge).collect();
        let joins = found
            .iter()
            .filter(|(distance, [a, b])| *distance <= MOST_DISTANCE && clusters.join(*a, *b))
            .count();
        edges.extend(found);
        if joins == 0 {
            break;
        }
        let leaders = clusters.leaders();
        let sets = sets_of(leaders.iter().map(Some));
        let crowded: HashSet<_> = sets.iter().map(|set| set[0]).collect();
        let lone = (0..clues.len()).filter(|at| has_detail(at) && !crowded.contains(&leaders[*at]));
        envoys = sets
            .iter()
            .flat_map(|set| set.iter().copied().step_by(set.len().div_ceil(ENVOYS)))
            .chain(lone)
            .collect();
    }
    edges
}

/// A scene has to hang together by texture, and not by outlines alone. One that holds much of a class may be one video,
/// or may be what the class looks like, so there it has to be of one class, and most of its pairs have to agree.
fn is_scene(clues: &[Clue], census: &Census, set: &[usize], last_join: [usize; 2]) -> bool {
    const PAIRS: usize = 9;
    let has_texture = |pair, blocks: usize| {
        let texture =
            |[first, second]: [&Detail; 2]| Some(first.shared_texture(second, &first.agreement(second)?));
        details(clues, pair).and_then(texture).is_some_and(|texture| texture[blocks - 1] >= TEXTURE)
    };
    if !census.fills(set, 5) {
        return has_texture(last_join, 4);
    }
    let pairs =
        (0..PAIRS).map(|index| index * (set.len() / 2) / PAIRS).map(|at| [set[at], set[at + set.len() / 2]]);
    let is_repetitive =
        details(clues, last_join).is_some_and(|both| both.iter().all(|it| it.is_repetitive()));
    let is_everything = 10 * set.len() >= 9 * clues.len();
    let agreeing = || pairs.filter(|&pair| has_texture(pair, 9)).count();
    !(census.is_mixed(set) || is_everything || is_repetitive) && 2 * agreeing() > PAIRS
}

fn details<'a>(clues: &[Clue<'a>], pair: [usize; 2]) -> Option<[&'a Detail; 2]> {
    let [first, second] = pair.map(|at| clues[at].facts.fingerprint.detail.as_deref());
    Some([first?, second?])
}

/// One less the correlation that more than half of the blocks reach. Before a plain background fewer will do, at a price.
fn distance([first, second]: [&Detail; 2]) -> Option<f32> {
    let blocks = first.agreement(second)?.blocks;
    Some(1.0 - blocks[8].max(blocks[4] - 0.25))
}

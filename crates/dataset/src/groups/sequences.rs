//! Bursts and video frames, which follow one another by name or by time.

use itertools::Itertools;
use rayon::prelude::*;

use super::clue::{Census, Clue};
use super::partition::Partition;
use crate::fingerprint::Fingerprint;
use crate::{Split, names};

/// Photos of one burst lie at most so many seconds apart.
const BURST_SECONDS: u64 = 2;
/// A neighbour is held against this many pictures from elsewhere in the class, and against the third nearest of them.
const STRANGERS: usize = 8;
const RIVAL: usize = 2;
/// Of this many steps around one, so many have to be short too. By chance about one in ten is.
const WINDOW: usize = 24;
const LEAST_SHORT: usize = 10;

/// Pictures in a row, class by class.
#[derive(Default)]
pub struct Order {
    pictures: Vec<usize>,
    /// The places in `pictures` whose next picture continues the sequence.
    steps: Vec<usize>,
}

impl Order {
    /// From each picture's sequence and its number in it.
    fn new<K: Ord>(keys: impl Iterator<Item = Option<(K, u64)>>) -> Self {
        let sorted = keys.enumerate().filter_map(|(at, key)| Some((key?, at))).sorted().collect_vec();
        let steps = sorted.array_windows().positions(|[(a, _), (b, _)]| a.0 == b.0).collect();
        Self { pictures: sorted.into_iter().map(|(_, at)| at).collect(), steps }
    }

    pub fn neighbours(&self) -> impl Iterator<Item = [usize; 2]> {
        self.steps.iter().map(|&place| [self.pictures[place], self.pictures[place + 1]])
    }
}

/// By the last number in their names, whatever their split, and by time.
pub fn orders(clues: &[Clue]) -> [Order; 2] {
    let numbered = clues.iter().map(|Clue { entry, .. }| {
        let stem = names::stem(&entry.path);
        let stem = stem.split_once(".rf.").map_or(stem, |(name, _)| name);
        let numbered = stem.trim_end_matches(|letter: char| !letter.is_ascii_digit());
        let name = numbered.trim_end_matches(|letter: char| letter.is_ascii_digit());
        let folder = entry.folder.split('/').filter(|part| Split::named(part).is_none()).collect_vec();
        Some(((&entry.label, folder, name), numbered[name.len()..].parse().ok()?))
    });
    [Order::new(numbered), Order::new(clues.iter().map(|clue| Some((&clue.entry.label, clue.facts.taken?))))]
}

/// Photos that were taken in quick succession, unless a camera ran on like that for much of a class.
pub fn bursts(clues: &[Clue]) -> Vec<Vec<usize>> {
    let timed = clues
        .iter()
        .enumerate()
        .filter_map(|(at, clue)| Some((clue.facts.taken?, at)))
        .sorted()
        .collect_vec();
    let bursts = timed.chunk_by(|a, b| b.0 - a.0 <= BURST_SECONDS).filter(|burst| burst.len() > 1);
    let census = Census::new(clues);
    bursts
        .map(|burst| burst.iter().map(|(_, at)| *at).collect_vec())
        .filter(|set| !census.fills(set, 5))
        .collect()
}

/// Stretches in which each picture is much more like the next than like the rest of its class.
///
/// Like colours survive a large move, but also hold for a kind of thing that was filed in a row, so they may only join
/// a small part of a class, and never a test picture to a training picture.
///
/// `known` has each picture's group by the other signs. A run that only grazes a group is filed across it, as all first
/// exposures of many parts are, and leaves it alone.
pub fn runs(clues: &[Clue], train_count: usize, orders: &[Order], known: &[usize]) -> Vec<Vec<usize>> {
    let census = Census::new(clues);
    let mut all = Partition::new(clues.len());
    for order in orders {
        let loose = runs_by(clues, order, Fingerprint::colour_difference, 1.7);
        let sides = |set: Vec<usize>| <[Vec<_>; 2]>::from(set.into_iter().partition(|&at| at < train_count));
        all.join_all(&loose.into_iter().filter(|set| !census.fills(set, 5)).flat_map(sides).collect_vec());
        all.join_all(&runs_by(clues, order, Fingerprint::cell_difference, 2.0));
    }
    let sizes = known.iter().counts();
    let trimmed = |mut run: Vec<usize>| {
        let shared = run.iter().map(|&at| known[at]).counts();
        run.retain(|&at| shared[&known[at]] > 1 || sizes[&known[at]] <= 2);
        (run.len() > 1).then_some(run)
    };
    all.sets().into_iter().filter_map(trimmed).collect()
}

/// A step is short if a stranger differs `factor` times as much. One odd frame does not end a run.
fn runs_by(
    clues: &[Clue],
    order: &Order,
    difference: fn(&Fingerprint, &Fingerprint) -> f32,
    factor: f32,
) -> Vec<Vec<usize>> {
    let Order { pictures, steps } = order;
    let label = |at: &usize| &clues[*at].entry.label;
    let between = |a: usize, b: usize| {
        difference(&clues[pictures[a]].facts.fingerprint, &clues[pictures[b]].facts.fingerprint)
    };
    let successor = |&place: &usize| {
        let own = label(&pictures[place]);
        let (start, end) =
            (pictures.partition_point(|at| label(at) < own), pictures.partition_point(|at| label(at) <= own));
        let stranger =
            |index| start + (place - start + (index + 1) * (end - start) / (STRANGERS + 1)) % (end - start);
        let mut strangers: [f32; STRANGERS] = std::array::from_fn(|index| between(place, stranger(index)));
        let rival = *strangers.select_nth_unstable_by(RIVAL, f32::total_cmp).1;
        (place + 1..end.min(place + 3)).find(|&next| factor * between(place, next) < rival)
    };
    let successors: Vec<_> = steps.par_iter().map(successor).collect();
    let is_short = |(place, next): (&usize, &Option<usize>)| *next == Some(place + 1);
    let mut runs = Partition::new(clues.len());
    for (index, (&place, next)) in steps.iter().zip(&successors).enumerate() {
        let start = index.saturating_sub(WINDOW / 2).min(steps.len().saturating_sub(WINDOW));
        let around = || steps[start..].iter().zip(&successors[start..]).take(WINDOW);
        if let Some(next) = next.filter(|_| around().filter(|&step| is_short(step)).count() >= LEAST_SHORT) {
            runs.join(pictures[place], pictures[next]);
        }
    }
    runs.sets()
}

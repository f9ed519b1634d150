//! Splitting samples for cross-validation.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use indexmap::IndexMap;
use itertools::Itertools;
use ocellus_core::{ClassId, Sample, generator};
use rand::seq::SliceRandom;

/// Positions of samples, each list in rising order.
#[derive(Clone, Debug, PartialEq)]
pub struct Split {
    pub train: Vec<usize>,
    pub held_out: Vec<usize>,
}

/// Folds that keep each group whole and the classes in proportion. Unshuffled, and where every sample is a
/// group of its own, they are those of scikit-learn's `StratifiedKFold`.
///
/// Every fold trains on every class, so the only group of a class is never held out, and with few groups there are
/// fewer folds. There are none unless two classes can be held out.
pub fn stratified_splits(samples: &[&Sample], folds: usize, shuffle: Option<u64>) -> Vec<Split> {
    let mut groups = groups_of(samples);
    let folds = folds.min(groups.len());
    if let Some(seed) = shuffle {
        groups.shuffle(&mut generator(seed, "folds", 0));
    }
    groups.sort_by_key(|group| Reverse(group.len()));

    let mut room = quotas(samples, folds);
    let mut sizes = vec![0; folds];
    let mut fold_of = vec![0; samples.len()];
    for (placed, group) in groups.iter().enumerate() {
        let room_in = |fold: usize| group.iter().map(|&i| room[&samples[i].class][fold]).sum::<isize>();
        let empty = sizes.iter().filter(|&&size| size == 0).count();
        let open = (0..folds).filter(|&fold| groups.len() - placed > empty || sizes[fold] == 0);
        let next_in_turn = open.clone().find(|&fold| group.len() == 1 && room_in(fold) > 0);
        let fold = next_in_turn.or(open.min_by_key(|&fold| (-room_in(fold), sizes[fold]))).unwrap_or(0);
        for &sample in group {
            room[&samples[sample].class][fold] -= 1;
            fold_of[sample] = fold;
        }
        sizes[fold] += group.len();
    }
    let classes = samples.iter().map(|sample| sample.class).unique().collect_vec();
    let split = |fold| {
        let mut held: Vec<_> = groups.iter().filter(|group| fold_of[group[0]] == fold).collect();
        let taught: HashSet<_> =
            (0..samples.len()).filter(|&at| fold_of[at] != fold).map(|at| samples[at].class).collect();
        for class in classes.iter().filter(|class| !taught.contains(class)) {
            let smallest = held.iter().rposition(|group| group.iter().any(|&at| samples[at].class == *class));
            smallest.map(|position| held.remove(position));
        }
        let held_out = held.into_iter().flatten().copied().sorted().collect_vec();
        Split {
            train: (0..samples.len()).filter(|at| held_out.binary_search(at).is_err()).collect(),
            held_out,
        }
    };
    let splits = (0..folds).map(split).filter(|split| !split.held_out.is_empty()).collect_vec();
    let is_one_sided =
        splits.iter().flat_map(|split| &split.held_out).map(|&at| samples[at].class).all_equal();
    if is_one_sided { Vec::new() } else { splits }
}

/// A random `share` of each class among `positions`, but no fewer than `least` of a class that has them.
/// A larger share holds every smaller one, and groups are taken one after the other, as new pictures would come.
pub fn stratified_share(
    samples: &[&Sample],
    positions: &[usize],
    share: f64,
    least: usize,
    seed: u64,
) -> Vec<usize> {
    if share >= 1.0 {
        return positions.to_vec();
    }
    let mut firsts = HashMap::new();
    positions
        .iter()
        .map(|&position| samples[position])
        .for_each(|it| _ = firsts.entry(it.group).or_insert(it.digest));
    let classes = positions.iter().copied().into_group_map_by(|&position| samples[position].class);
    let chosen = classes.into_values().flat_map(|mut members| {
        members.sort_by_cached_key(|&position| firsts[&samples[position].group].child(seed));
        members.truncate(least.max((members.len() as f64 * share).round() as usize));
        members
    });
    chosen.sorted().collect()
}

fn groups_of(samples: &[&Sample]) -> Vec<Vec<usize>> {
    let mut groups = IndexMap::<u32, Vec<usize>>::new();
    for (position, sample) in samples.iter().enumerate() {
        groups.entry(sample.group).or_default().push(position);
    }
    groups.into_values().collect()
}

/// How many samples of each class each fold is due: the samples, sorted by class, dealt out like cards.
fn quotas(samples: &[&Sample], folds: usize) -> IndexMap<ClassId, Vec<isize>> {
    let mut counts = IndexMap::<ClassId, usize>::new();
    samples.iter().for_each(|sample| *counts.entry(sample.class).or_default() += 1);
    let mut turns = (0..folds).cycle();
    let deal = |(class, count)| {
        let mut quota = vec![0; folds];
        turns.by_ref().take(count).for_each(|fold| quota[fold] += 1);
        (class, quota)
    };
    counts.into_iter().map(deal).collect()
}

#[cfg(test)]
mod tests {
    use ocellus_core::Digest;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn samples(classes_and_groups: impl IntoIterator<Item = (u32, u32)>) -> Vec<Sample> {
        let sample = |(index, (class, group)): (usize, _)| Sample {
            path: index.to_string(),
            digest: Digest::of(&index.to_le_bytes()),
            class: ClassId(class),
            group,
            boxes: Vec::new(),
        };
        classes_and_groups.into_iter().enumerate().map(sample).collect()
    }

    #[test]
    fn lone_samples_fall_as_in_scikit_learn() {
        // StratifiedKFold(3).split(y, y)
        let samples = samples([1, 1, 0, 2, 0, 1, 1, 0, 0, 2, 0, 2, 1, 2].into_iter().zip(0..));
        let splits = stratified_splits(&samples.iter().collect_vec(), 3, None);
        let held_out: Vec<_> = splits.into_iter().map(|split| split.held_out).collect();
        assert_eq!(held_out, [vec![0, 1, 2, 3, 4], vec![5, 6, 7, 9, 11], vec![8, 10, 12, 13]]);
    }

    #[test]
    fn a_larger_share_holds_the_smaller_and_every_class() {
        let samples = samples((0..103).map(|index| (u32::from(index > 99), index)));
        let (samples, all) = (samples.iter().collect_vec(), (0..103).collect_vec());
        let [small, large] = [0.1, 0.5].map(|share| stratified_share(&samples, &all, share, 2, 7));
        assert_eq!((small.len(), large.len()), (12, 52));
        assert!(small.iter().all(|position| large.contains(position)));
    }

    proptest! {
            #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

            #[test]
            fn no_group_crosses_a_fold_and_every_fold_trains_on_every_class(
                layout in prop::collection::vec((0..3u32, 0..12u32), 4..60),
                shuffle: Option<u64>,
            ) {
                let samples = samples(layout);
                let splits = stratified_splits(&samples.iter().collect_vec(), 4, shuffle);
                let classes = |positions: &[usize]| positions.iter().unique_by(|&&at| samples[at].class).count();
    for Split { train, held_out } in splits {
    prop_assert_eq!(classes(&train), classes(&[&train[..], &held_out].concat()));
                    prop_assert!(!held_out.is_empty());
                    prop_assert!(train.iter().cartesian_product(&held_out).all(|(&a, &b)| samples[a].group != samples[b].group));
                }
            }
        }
}

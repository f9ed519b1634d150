//! Choosing test samples where the source has none.

use std::collections::{BTreeMap, HashSet};

use itertools::Itertools;
use ocellus_core::{ClassId, Sample};

/// Splits off about `share` of each class, in whole groups: the samples that are left, and those held out.
///
/// Groups are drawn in an order that follows their content, so that new pictures move few of the others.
pub fn hold_out(samples: Vec<Sample>, share: f64, seed: u64) -> (Vec<Sample>, Vec<Sample>) {
    let mut groups = groups_in_drawn_order(&samples, seed);
    let totals = samples.iter().counts_by(|sample| sample.class);
    let quota =
        |(class, total)| (class, Quota { total, wanted: (total as f64 * share).round() as usize, taken: 0 });
    let mut quotas: Quotas = totals.into_iter().map(quota).collect();
    let mut held = HashSet::new();
    draw(&groups, &mut quotas, &mut held, Group::brings_closer);
    // Where all of a class's groups are too large, the smallest is better than no test of that class.
    groups.sort_by_key(|group| group.counts.iter().map(|(_, count)| count).sum::<usize>());
    draw(&groups, &mut quotas, &mut held, Group::holds_untested_class);
    samples.into_iter().partition(|sample| !held.contains(&sample.group))
}

type Quotas = BTreeMap<ClassId, Quota>;

struct Quota {
    total: usize,
    wanted: usize,
    taken: usize,
}

struct Group {
    number: u32,
    counts: Vec<(ClassId, usize)>,
}

fn groups_in_drawn_order(samples: &[Sample], seed: u64) -> Vec<Group> {
    let groups =
        samples.iter().into_group_map_by(|sample| sample.group).into_iter().map(|(number, members)| {
            let lot = members.iter().map(|sample| sample.digest).min().map(|digest| digest.child(seed));
            let counts = members.iter().map(|sample| sample.class).sorted().dedup_with_count();
            (lot, Group { number, counts: counts.map(|(count, class)| (class, count)).collect() })
        });
    groups.sorted_by_key(|(lot, group)| (*lot, group.number)).map(|(_, group)| group).collect()
}

/// Takes each group that `is_welcome` and leaves something of every class to train on.
fn draw(
    groups: &[Group],
    quotas: &mut Quotas,
    held: &mut HashSet<u32>,
    is_welcome: fn(&Group, &Quotas) -> bool,
) {
    for group in groups {
        let leaves_some =
            group.counts.iter().all(|(class, count)| quotas[class].taken + count < quotas[class].total);
        if leaves_some && is_welcome(group, quotas) && held.insert(group.number) {
            for &(class, count) in &group.counts {
                quotas.entry(class).and_modify(|quota| quota.taken += count);
            }
        }
    }
}

impl Group {
    fn brings_closer(&self, quotas: &Quotas) -> bool {
        let miss = |copies: usize| -> usize {
            let miss = |(class, count): &(ClassId, usize)| {
                quotas[class].wanted.abs_diff(quotas[class].taken + copies * count)
            };
            self.counts.iter().map(miss).sum()
        };
        miss(1) < miss(0)
    }

    fn holds_untested_class(&self, quotas: &Quotas) -> bool {
        self.counts.iter().any(|(class, _)| quotas[class].taken == 0 && quotas[class].wanted > 0)
    }
}

//! From every sign to the groups that splits keep together.

use std::collections::HashMap;

use itertools::Itertools;
use ocellus_core::{GroupReason, GroupSummary, Sign};

use super::partition::{Partition, sets_of};
use super::{Clue, filing, find_copies, scenes, sequences};
use crate::Grouping;

/// The groups of training pictures followed by test pictures.
pub struct Groups {
    /// From 0, in order of first appearance.
    pub numbers: Vec<u32>,
    /// For each test picture, whether it is related to a training picture.
    pub test_seen: Vec<bool>,
    pub summary: GroupSummary,
}

impl Groups {
    /// The training groups are found without a look at the test pictures. A folder that is named after one of the
    /// `labels` relates nothing.
    pub fn new(clues: &[Clue], train_count: usize, labels: &[String], grouping: Grouping) -> Self {
        let relate = |clues| relate(clues, train_count, labels, grouping);
        let (train, reasons) = relate(&clues[..train_count]);
        let (test, reasons) = match clues.len() > train_count {
            true => relate(clues),
            false => (Vec::new(), reasons),
        };
        let test = test.get(train_count..).unwrap_or_default();
        let mut numbers = HashMap::new();
        let number = |leader| {
            let next = numbers.len() as u32;
            *numbers.entry(leader).or_insert(next)
        };
        let leaders = train.iter().chain(test.iter().map(|leader| train.get(*leader).unwrap_or(leader)));
        let numbers = leaders.map(number).collect_vec();
        let sizes = numbers.iter().counts();
        let (groups, largest) = (sizes.len(), sizes.into_values().max().unwrap_or(0));
        let test_seen = test.iter().map(|&leader| leader < train_count).collect();
        Self { numbers, test_seen, summary: GroupSummary { pictures: clues.len(), groups, largest, reasons } }
    }
}

/// Each picture's group as its first member, and the signs that joined pictures which no surer sign had.
fn relate(
    clues: &[Clue],
    train_count: usize,
    labels: &[String],
    grouping: Grouping,
) -> (Vec<usize>, Vec<GroupReason>) {
    let signs: &[Sign] = match grouping {
        Grouping::Related | Grouping::Folder => &[
            Sign::Column,
            Sign::Video,
            Sign::Folder,
            Sign::Name,
            Sign::Copy,
            Sign::Time,
            Sign::Scene,
            Sign::Sequence,
        ],
        Grouping::Duplicates => &[Sign::Column, Sign::Video, Sign::Copy],
        Grouping::None => &[],
    };
    let orders = if signs.contains(&Sign::Sequence) { sequences::orders(clues) } else { Default::default() };
    let sets = |sign, groups: &mut Partition| match sign {
        Sign::Column => sets_of(clues.iter().map(|clue| Some(&clue.entry.group).filter(|it| !it.is_empty()))),
        Sign::Video => sets_of(clues.iter().map(|clue| ocellus_video::video_of(&clue.entry.path))),
        Sign::Folder if grouping == Grouping::Folder => filing::every_subfolder(clues, train_count),
        Sign::Folder => filing::subfolders(clues, train_count, labels),
        Sign::Name => filing::namesakes(clues),
        Sign::Copy => find_copies(&clues.iter().map(|clue| &clue.facts.fingerprint).collect_vec()).sets(),
        Sign::Time => sequences::bursts(clues),
        Sign::Scene => scenes::scenes(clues, &orders),
        Sign::Sequence => sequences::runs(clues, train_count, &orders, &groups.leaders()),
    };
    let mut groups = Partition::new(clues.len());
    let reason = |&sign: &Sign| {
        let sets = sets(sign, &mut groups);
        let example = groups.join_all(&sets)?.map(|at| clues[at].entry.path.clone());
        Some(GroupReason { sign, pictures: sets.iter().map(Vec::len).sum(), example })
    };
    let reasons = signs.iter().filter_map(reason).collect();
    (groups.leaders(), reasons)
}

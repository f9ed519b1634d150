//! The groups that splits keep together.

use std::collections::HashMap;

use super::{Fingerprint, find_copies};

/// The groups of training pictures followed by test pictures.
pub struct Groups {
    /// From 0, in order of first appearance.
    pub numbers: Vec<u32>,
    /// For each test picture, whether it repeats a training picture.
    pub test_seen: Vec<bool>,
}

impl Groups {
    /// Every picture alone.
    pub fn singletons(count: usize, train_count: usize) -> Self {
        Self { numbers: (0..count as u32).collect(), test_seen: vec![false; count - train_count] }
    }

    /// Copies together, and also the training pictures whose `folders` are the same and not empty.
    /// The training groups are found without a look at the test pictures.
    pub fn of_copies(fingerprints: &[&Fingerprint], train_count: usize, folders: &[&str]) -> Self {
        let mut train = find_copies(&fingerprints[..train_count]);
        train.join_equal(
            folders.iter().take(train_count).map(|folder| (!folder.is_empty()).then_some(folder)),
        );
        let train = train.leaders();
        let has_test = train_count < fingerprints.len();
        let test =
            if has_test { find_copies(fingerprints).leaders().split_off(train_count) } else { Vec::new() };
        let mut numbers = HashMap::new();
        let number = |leader| {
            let next = numbers.len() as u32;
            *numbers.entry(leader).or_insert(next)
        };
        let leaders = train.iter().chain(test.iter().map(|leader| train.get(*leader).unwrap_or(leader)));
        let test_seen = test.iter().map(|&leader| leader < train_count).collect();
        Self { numbers: leaders.map(number).collect(), test_seen }
    }
}

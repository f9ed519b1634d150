//! All that may relate one picture to another.

use std::collections::HashMap;

use itertools::Itertools;

use super::copies::CROWD;
use crate::{Entry, Facts};

#[derive(Clone, Copy)]
pub struct Clue<'a> {
    /// Its label is empty for a picture with boxes.
    pub entry: &'a Entry,
    pub facts: &'a Facts,
}

/// How many pictures each class has.
pub struct Census<'a> {
    clues: &'a [Clue<'a>],
    totals: HashMap<&'a str, usize>,
}

impl<'a> Census<'a> {
    pub fn new(clues: &'a [Clue<'a>]) -> Self {
        Self { clues, totals: clues.iter().map(|clue| clue.entry.label.as_str()).counts() }
    }

    /// Whether a set is a crowd that holds more than one of so many `parts` of some class.
    pub fn fills(&self, set: &[usize], parts: usize) -> bool {
        set.len() > CROWD && self.classes(set).iter().any(|(label, count)| count * parts > self.totals[label])
    }

    /// Whether a set holds more than a fifth of two classes or more.
    pub fn is_mixed(&self, set: &[usize]) -> bool {
        let classes = self.classes(set);
        let holds_much_of = |(label, count): &(&&str, &usize)| **count * 5 > self.totals[*label];
        classes.iter().filter(holds_much_of).count() > 1
    }

    fn classes(&self, set: &[usize]) -> HashMap<&'a str, usize> {
        set.iter().map(|&at| self.clues[at].entry.label.as_str()).counts()
    }
}

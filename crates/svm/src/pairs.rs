//! One against one: a machine for each pair of classes, and their margins as one score per class.

use itertools::Itertools;
use ndarray::{ArrayView2, Axis};
use ocellus_core::Scores;

/// Two classes in rising order. A positive margin favours the second.
pub type Pair = [usize; 2];

/// What a model gives for rows: its number of columns for so many classes, and their values from a line of margins per pair.
#[derive(Clone, Copy)]
pub struct Reading {
    pub columns: fn(usize) -> usize,
    pub scores: fn(ArrayView2<f32>, usize) -> Scores,
}

pub const SCORES: Reading = Reading { columns: |classes| classes, scores };
pub const MARGINS: Reading =
    Reading { columns: |classes| classes * (classes - 1) / 2, scores: |margins, _| margins.t().to_owned() };

pub fn all(classes: usize) -> Vec<Pair> {
    (0..classes).array_combinations().collect()
}

/// The pairs that `class` is in, by position in [`all`], each with the side that it is on.
pub fn of_class(class: usize, classes: usize) -> impl Iterator<Item = (usize, usize)> {
    let position =
        move |first: usize, second: usize| first * (2 * classes - first - 1) / 2 + second - first - 1;
    let as_second = (0..class).map(move |other| (position(other, class), 1));
    as_second.chain((class + 1..classes).map(move |other| (position(class, other), 0)))
}

/// The margin of a pair in which a class has no rows: a defeat worse than any real one is likely to be.
pub fn walkover(sizes: [usize; 2]) -> f32 {
    if sizes[1] == 0 { -8.0 } else { 8.0 }
}

/// Scores each class by its worst defeat, given a line of margins per pair.
///
/// A class that beats all others wins, as it would by votes. Unlike votes, the scores are continuous, and
/// the lead over the runner-up is a margin, so one factor turns them into probabilities. They are shifted
/// to make the first class's zero; with two classes the second's is then the margin itself.
pub fn scores(margins: ArrayView2<f32>, classes: usize) -> Scores {
    let mut scores = Scores::zeros((margins.ncols(), classes));
    for ([first, second], margins) in all(classes).into_iter().zip(margins.rows()) {
        scores.column_mut(first).zip_mut_with(&margins, |score, margin| *score = score.min(-margin));
        scores.column_mut(second).zip_mut_with(&margins, |score, &margin| *score = score.min(margin));
    }
    let first = scores.column(0).insert_axis(Axis(1)).to_owned();
    scores - first
}

#[cfg(test)]
mod tests {
    use ndarray::array;

    use super::*;

    #[test]
    fn a_class_finds_its_pairs_and_sides() {
        for class in 0..5 {
            let found: Vec<_> = of_class(class, 5).map(|(pair, side)| all(5)[pair][side]).collect();
            assert_eq!(found, [class; 4]);
        }
    }

    #[test]
    fn a_narrow_winner_of_every_pair_leads_by_its_margin() {
        // Class 1 barely beats 0 and 2, while 0 routs 2.
        assert_eq!(scores(array![[0.25], [-3.0], [-0.5]].view(), 3), array![[0.0, 0.25, -2.75]]);
    }
}

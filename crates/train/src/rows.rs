//! Fits and searches on rows that the caller holds, with the caller's own splits.

use itertools::Itertools;
use ndarray::ArrayView2;
use ocellus_core::{Error, Family, Fold, Params, ProblemSize, Result, Scores, Training};
use rayon::prelude::*;

use crate::classification::SPARE_BYTES;
use crate::sweep::sweep_groups;

/// Candidates of one family, to be scored on one fold.
pub struct RowSearch<'a> {
    pub family: &'a dyn Family,
    pub candidates: &'a [Params],
    pub fold: Fold<'a>,
}

/// Runs the searches, side by side as far as memory is to spare. `deliver` gets the position of a search, those of a
/// group of its candidates, and their held-out scores. Each search fails alone.
pub fn search_rows(
    searches: &[RowSearch],
    deliver: impl Fn(usize, &[usize], Vec<Scores>) + Sync,
) -> Vec<Result<()>> {
    let at_once = (SPARE_BYTES / searches.iter().map(RowSearch::bytes).fold(1, usize::max)).max(1);
    let run = |&(position, search): &(usize, &RowSearch)| {
        search.run(|group, scores| deliver(position, group, scores))
    };
    let searches = searches.iter().enumerate().collect_vec();
    let waves = searches.chunks(at_once.min(rayon::current_num_threads()));
    waves.flat_map(|wave| wave.par_iter().with_max_len(1).map(run).collect::<Vec<_>>()).collect()
}

impl RowSearch<'_> {
    fn run(&self, deliver: impl Fn(&[usize], Vec<Scores>) + Sync) -> Result<()> {
        let Self { family, candidates, fold } = self;
        check_training(&fold.train)?;
        check_rows(fold.held_out)?;
        let is_alike = fold.held_out.ncols() == fold.train.rows.ncols();
        Error::require(is_alike, "held_out", "rows with the features of the training rows")?;
        candidates.iter().try_for_each(|params| family.check(params))?;
        let groups = family.groups(candidates);
        let params = |group: &Vec<usize>| group.iter().map(|&at| candidates[at].clone()).collect();
        sweep_groups(*family, &groups.iter().map(params).collect_vec(), fold, |position, scores| {
            deliver(&groups[position], scores);
            Ok(())
        })
    }

    fn bytes(&self) -> usize {
        let Fold { train, held_out } = self.fold;
        let ((rows, features), held_out) = (train.rows.dim(), held_out.nrows());
        let size = ProblemSize { rows, held_out, features, classes: train.classes };
        self.family.memory(size, self.candidates, train.memory)
    }
}

/// Refuses examples that break what [`Training`] promises a family.
pub fn check_training(Training { rows, labels, weights, classes, .. }: &Training) -> Result<()> {
    check_rows(rows.view())?;
    Error::require(*classes >= 2, "classes", "two or more")?;
    let are_classes = labels.len() == rows.nrows() && labels.iter().all(|label| label.index() < *classes);
    Error::require(are_classes, "labels", "one of the classes for each row")?;
    let are_positive = weights.iter().all(|weight| weight.is_finite() && *weight > 0.0);
    Error::require(are_positive && weights.len() == rows.nrows(), "weights", "a positive number for each row")
}

fn check_rows(rows: ArrayView2<f32>) -> Result<()> {
    let values = rows.to_slice().filter(|values| !values.is_empty());
    let are_finite = values.is_some_and(|values| values.iter().fold(true, |all, it| all & it.is_finite()));
    Error::require(are_finite, "rows", "a table of finite numbers in standard layout")
}

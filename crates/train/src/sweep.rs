//! The work of a search on one fold.

use ocellus_core::{Family, Fold, LearningError, Params, Result, Scores};
use rayon::prelude::*;

/// Computes what the `groups` share, sweeps them on all threads, and hands `deliver` the position of each and its
/// candidates' held-out scores.
pub fn sweep_groups(
    family: &dyn Family,
    groups: &[Vec<Params>],
    fold: &Fold,
    deliver: impl Fn(usize, Vec<Scores>) -> Result<()> + Sync,
) -> Result<()> {
    let shared = family.share(&groups.concat(), fold)?;
    groups.par_iter().with_max_len(1).enumerate().try_for_each(|(position, group)| {
        let mut scores = vec![None; group.len()];
        family.sweep(group, fold, &shared, &mut |index, found| scores[index] = Some(found))?;
        // A family may be anyone's, so what it gave is checked.
        let checked = |(scores, params): (Option<Scores>, &Params)| {
            let scores = scores.filter(|scores| scores.iter().all(|score| score.is_finite()));
            scores.ok_or_else(|| LearningError::BadScores { candidate: params.to_string() }.into())
        };
        deliver(position, scores.into_iter().zip(group).map(checked).collect::<Result<_>>()?)
    })
}

//! A search on one fold: paths from the strongest penalty to the weakest, with warm starts.

use itertools::Itertools;
use ocellus_core::{Fold, Model, Params, Result, Sink};

use crate::fit::Fitter;
use crate::loss::Loss;
use crate::params::{Settings, Solver};

/// Looser than a final fit's, and still far below what would change a held-out score.
const TOLERANCE: f64 = 1e-6;

/// One path along `l2` for candidates without `l1`, and one along `l1` for each `l2` of the others.
pub fn groups(candidates: &[Params]) -> Vec<Vec<usize>> {
    #[derive(PartialEq, Eq, Hash)]
    enum Path {
        AlongL2,
        AlongL1 { l2_bits: u64 },
        Alone(usize),
    }
    let path = |&index: &usize| match Settings::parse(&candidates[index]) {
        Ok(settings) if settings.is_smooth() => Path::AlongL2,
        Ok(settings) if settings.solver == Solver::Auto => {
            Path::AlongL1 { l2_bits: settings.penalty().l2.to_bits() }
        }
        _ => Path::Alone(index),
    };
    (0..candidates.len()).into_group_map_by(path).into_values().sorted().collect()
}

pub fn sweep(group: &[Params], fold: &Fold, sink: &mut Sink) -> Result<()> {
    let group: Vec<_> = group.iter().map(Settings::parse).try_collect()?;
    let strength = |settings: &Settings| settings.penalty().of(1.0);
    let loss = Loss::new(&fold.train);
    let mut fitter = Fitter::new(&fold.train, &loss, TOLERANCE);
    for (position, settings) in
        group.iter().enumerate().sorted_by(|a, b| strength(b.1).total_cmp(&strength(a.1)))
    {
        sink(position, fitter.fit(settings)?.scores(fold.held_out)?);
    }
    Ok(())
}

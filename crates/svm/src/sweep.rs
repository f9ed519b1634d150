//! A search on one fold: one table of measures for all kernels that use it, and one path along C for each.

use itertools::Itertools;
use ndarray::{Array2, Array3, Axis};
use ocellus_core::{Fold, Params, Result, Sink, Training};
use ocellus_math::{add_scaled, row_slices};
use rayon::prelude::*;

use crate::fit::solve_pairs;
use crate::kernel::{Kernels, Tuned};
use crate::params::{Settings, Spread};
use crate::path::{Problem, Solution};
use crate::table::{Table, pick};
use crate::{Measure, pairs, working_set};

/// The last digits of a large problem take a quarter of its time, and hardly ever change a held-out label.
const TOLERANCE: f64 = 5e-3;

/// What all groups of one fold share.
pub struct Tables {
    tables: Vec<Table>,
    scale: f64,
}

impl Tables {
    pub fn new(kernels: &Kernels, candidates: &[Params], fold: &Fold) -> Result<Self> {
        let measures = measures(kernels, candidates)?;
        let train = Training { memory: fold.train.memory / measures.len().max(1), ..fold.train };
        let Spread { mean, scale } = Spread::of(train.rows);
        let held_out = fold.held_out.as_standard_layout();
        let table = |measure| Table::new(measure, &train, &row_slices(held_out.view()), &mean);
        Ok(Self { tables: measures.into_iter().map(table).collect(), scale })
    }

    fn find(&self, measure: Measure) -> &Table {
        self.tables.iter().find(|table| table.measure.is_same(measure)).expect("`share` saw every candidate")
    }
}

/// The different measures that the candidates' kernels use.
pub fn measures(kernels: &Kernels, candidates: &[Params]) -> Result<Vec<Measure>> {
    let mut measures: Vec<Measure> = Vec::new();
    for candidate in candidates {
        let measure = kernels.find(&Settings::parse(candidate)?.kernel)?.measure();
        if !measures.iter().any(|known| known.is_same(measure)) {
            measures.push(measure);
        }
    }
    Ok(measures)
}

/// Scores a group of candidates that differ only in C.
pub fn sweep(
    kernels: &Kernels,
    group: &[Params],
    fold: &Fold,
    tables: &Tables,
    reading: pairs::Reading,
    sink: &mut Sink,
) -> Result<()> {
    let group: Vec<_> = group.iter().map(Settings::parse).try_collect()?;
    let Some(first) = group.first() else { return Ok(()) };
    let kernel =
        Tuned { kernel: kernels.find(&first.kernel)?, coefficients: first.coefficients(tables.scale) };
    let table = tables.find(kernel.kernel.measure());
    let (rows, weights) = (row_slices(fold.train.rows), fold.train.weights);
    let (tolerance, most_steps) = (first.tol.unwrap_or(TOLERANCE), first.max_iter);
    let problem = Problem { rows, weights, table, kernel, tolerance, most_steps };

    let rising = group.iter().map(|settings| settings.c).enumerate().sorted_by(|a, b| a.1.total_cmp(&b.1));
    let (positions, costs): (Vec<_>, Vec<_>) = rising.unzip();
    let solutions = solve_pairs(&problem, &costs)?;
    let shape = (costs.len(), solutions.len(), fold.held_out.nrows());
    let mut margins = Array3::from_shape_fn(shape, |(cost, pair, _)| f64::from(solutions[pair][cost].bias));
    for class in 0..fold.train.classes {
        add_support(&problem, class, &solutions, &mut margins);
    }
    for (position, margins) in positions.into_iter().zip(margins.outer_iter()) {
        let margins: Array2<f32> = margins.mapv(|margin| margin as f32);
        problem.kernel.check_finite(&margins)?;
        sink(position, (reading.scores)(margins.view(), fold.train.classes));
    }
    Ok(())
}

/// Adds the part of one class's support vectors to the held-out `margins`, by cost, pair and row.
fn add_support(problem: &Problem, class: usize, solutions: &[Vec<Solution>], margins: &mut Array3<f64>) {
    const COLUMNS: usize = 1024;
    let Problem { rows, table, kernel, .. } = problem;
    let uses = pairs::of_class(class, table.members.len()).cartesian_product(0..margins.len_of(Axis(0)));
    let uses: Vec<_> =
        uses.map(|((pair, side), cost)| (cost, pair, &solutions[pair][cost].beta[side])).collect();
    let members = &table.members[class];
    let support: Vec<_> =
        (0..members.len()).filter(|&at| uses.iter().any(|(.., beta)| beta[at] != 0.0)).collect();
    for support in support.chunks(working_set::SIZE) {
        ocellus_core::check_interrupt();
        let lines = table.lines(rows, &pick(members, support), table.held_out_block());
        margins.axis_chunks_iter_mut(Axis(2), COLUMNS).into_par_iter().enumerate().for_each(
            |(chunk, mut margins)| {
                let mut values = vec![0.0; margins.len_of(Axis(2))];
                for (&at, line) in support.iter().zip(&lines) {
                    kernel.apply(&line[chunk * COLUMNS..][..values.len()], &mut values);
                    for &(cost, pair, beta) in uses.iter().filter(|(.., beta)| beta[at] != 0.0) {
                        let margins =
                            margins.view_mut().index_axis_move(Axis(0), cost).index_axis_move(Axis(0), pair);
                        add_scaled(
                            margins.into_slice().expect("rows are adjacent"),
                            f64::from(beta[at]),
                            &values,
                        );
                    }
                }
            },
        );
    }
}

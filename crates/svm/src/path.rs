//! The dual problem of one pair of classes, solved for rising values of C, each from the last solution.
//!
//! A small problem is handed to [`smo`] whole. A large one is decomposed as in Joachims, "Making large-scale
//! SVM learning practical" (1999): a few hundred rows are optimised at a time, and those that moved are
//! then measured against all rows in one matrix product.

use ocellus_core::Result;
use ocellus_math::add_scaled;
use rayon::prelude::*;

use crate::cache::Line;
use crate::kernel::Tuned;
use crate::pairs::Pair;
use crate::smo::{self, Gram, Variable};
use crate::table::{Table, pick};
use crate::working_set::{self, extremes, most_violating};

/// The gap at which a problem counts as solved; libsvm's default.
pub const TOLERANCE: f64 = 1e-3;
/// The most rows whose whole kernel matrix is formed.
const MOST_WHOLE_ROWS: usize = 3072;

/// The training rows as one kernel sees them.
pub struct Problem<'a> {
    pub rows: Vec<&'a [f32]>,
    pub weights: &'a [f32],
    pub table: &'a Table,
    pub kernel: Tuned,
    /// The gap at which a problem counts as solved. A whole one is always taken to [`TOLERANCE`] or below.
    pub tolerance: f64,
    /// For each pair of classes and cost.
    pub most_steps: Option<usize>,
}

/// A pair's margin is `bias + Σ β·K(row, x)`.
pub struct Solution {
    /// For the members of each of the two classes.
    pub beta: [Vec<f32>; 2],
    pub bias: f32,
    /// Those of the solver, from the solution before.
    pub steps: usize,
}

/// One solution for each of `costs`, which must not fall.
pub fn solve(problem: &Problem, pair: Pair, costs: &[f64]) -> Result<Vec<Solution>> {
    let sizes = pair.map(|class| problem.table.members[class].len());
    if sizes.contains(&0) {
        let walkover = || Solution {
            beta: sizes.map(|size| vec![0.0; size]),
            bias: crate::pairs::walkover(sizes),
            steps: 0,
        };
        return Ok(costs.iter().map(|_| walkover()).collect());
    }
    let mut dual = Dual::new(problem, pair);
    // The more costs share it, the larger a matrix repays its making.
    let is_small = dual.members.len() <= (working_set::SIZE * costs.len()).min(MOST_WHOLE_ROWS);
    let whole = is_small.then(|| dual.whole_gram()).transpose()?;
    let solutions = costs.iter().map(|&cost| {
        dual.raise_cost(cost);
        let steps = match &whole {
            Some(gram) => dual.solve_whole(gram),
            None => dual.solve_in_parts()?,
        };
        Ok(dual.solution(steps))
    });
    solutions.collect()
}

struct Dual<'a> {
    problem: &'a Problem<'a>,
    pair: Pair,
    /// The training rows of the first class, whose label is −1, then those of the second.
    members: Vec<usize>,
    first_count: usize,
    cost: f64,
    variables: Vec<Variable>,
    gradient: Vec<f64>,
    /// Holding the lines of free rows, which will move again, keeps them in the cache.
    held: Vec<Option<[Line; 2]>>,
}

impl<'a> Dual<'a> {
    fn new(problem: &'a Problem, pair: Pair) -> Self {
        let [first, second] = pair.map(|class| problem.table.members[class].as_slice());
        let members = [first, second].concat();
        let gradient = [vec![-1.0; first.len()], vec![1.0; second.len()]].concat();
        let variables = vec![Variable { beta: 0.0, lower: 0.0, upper: 0.0 }; members.len()];
        let held = vec![None; members.len()];
        Self { problem, pair, members, first_count: first.len(), cost: 0.0, variables, gradient, held }
    }

    fn label(&self, at: usize) -> f64 {
        if at < self.first_count { -1.0 } else { 1.0 }
    }

    /// Widens the bounds. While that improves the objective, the solution is stretched with them, which
    /// keeps rows on their bounds and needs no kernel value.
    fn raise_cost(&mut self, cost: f64) {
        let (mut linear, mut quadratic) = (0.0, 0.0);
        for (at, variable) in self.variables.iter().enumerate() {
            linear += variable.beta.abs();
            quadratic += variable.beta * (self.label(at) - self.gradient[at]);
        }
        let ratio = cost / self.cost;
        let stretches = linear > 0.0 && 2.0 * linear > (1.0 + ratio) * quadratic;
        for at in 0..self.members.len() {
            let label = self.label(at);
            let weight = f64::from(self.problem.weights[self.members[at]]);
            let bound = label * cost * weight;
            let mut beta = self.variables[at].beta;
            if stretches {
                beta = if beta.abs() >= self.cost * weight { bound } else { beta * ratio };
                self.gradient[at] = label - ratio * (label - self.gradient[at]);
            }
            self.variables[at] = Variable { beta, lower: bound.min(0.0), upper: bound.max(0.0) };
        }
        self.cost = cost;
    }

    /// A badly scaled problem may never reach the tolerance; libsvm gives up at the same point.
    fn most_steps(&self) -> usize {
        self.problem.most_steps.unwrap_or((100 * self.members.len()).max(10_000_000))
    }

    fn solve_whole(&mut self, gram: &Gram) -> usize {
        let (tolerance, most_steps) = (self.problem.tolerance.min(TOLERANCE), self.most_steps());
        smo::solve(gram, &mut self.variables, &mut self.gradient, tolerance, most_steps)
    }

    fn solve_in_parts(&mut self) -> Result<usize> {
        let tolerance = self.problem.tolerance;
        let (mut kept, mut steps) = (Vec::new(), 0);
        while steps < self.most_steps() {
            ocellus_core::check_interrupt();
            let (highest, lowest) = extremes(&self.variables, &self.gradient);
            if highest - lowest < tolerance {
                break;
            }
            // Rows stay for a second round, or successive sets would undo each other's work.
            let fresh =
                most_violating(&self.variables, &self.gradient, &kept, working_set::SIZE - kept.len());
            let mut set = [kept.as_slice(), &fresh].concat();
            set.sort_unstable();
            let gap = (0.1 * (highest - lowest)).max(0.5 * tolerance);
            match self.improve(&set, gap, (100 * set.len()).min(self.most_steps() - steps))? {
                0 => break,
                taken => steps += taken,
            }
            kept = fresh;
            kept.retain(|&at| self.variables[at].is_free());
            kept.truncate(working_set::SIZE / 2);
        }
        Ok(steps)
    }

    /// Optimises the rows of `set` with the others fixed. Returns the number of steps.
    fn improve(&mut self, set: &[usize], tolerance: f64, most_steps: usize) -> Result<usize> {
        let (mut variables, mut gradient) = (pick(&self.variables, set), pick(&self.gradient, set));
        let steps = smo::solve(&self.gram_of(set)?, &mut variables, &mut gradient, tolerance, most_steps);
        let changes = set.iter().zip(&variables).map(|(&at, new)| (at, new.beta - self.variables[at].beta));
        let (moved, changes): (Vec<_>, Vec<_>) = changes.filter(|(_, change)| *change != 0.0).unzip();
        self.update_gradient(&moved, &changes);
        for (&at, variable) in set.iter().zip(variables) {
            self.variables[at] = variable;
            self.held[at] = self.cached(at).filter(|_| variable.is_free());
        }
        Ok(steps)
    }

    fn update_gradient(&mut self, moved: &[usize], changes: &[f64]) {
        const COLUMNS: usize = 4096;
        let (problem, moved) = (self.problem, pick(&self.members, moved));
        let halves: [_; 2] = self.gradient.split_at_mut(self.first_count).into();
        halves.into_par_iter().zip(self.pair).for_each(|(gradient, class)| {
            let lines = problem.table.lines(&problem.rows, &moved, class);
            gradient.par_chunks_mut(COLUMNS).enumerate().for_each(|(chunk, gradient)| {
                let mut values = vec![0.0; gradient.len()];
                for (line, change) in lines.iter().zip(changes) {
                    problem.kernel.apply(&line[chunk * COLUMNS..][..values.len()], &mut values);
                    add_scaled(gradient, -change, &values);
                }
            });
        });
    }

    fn cached(&self, at: usize) -> Option<[Line; 2]> {
        let [first, second] = self.pair.map(|class| self.problem.table.cached(self.members[at], class));
        Some([first?, second?])
    }

    fn whole_gram(&self) -> Result<Gram> {
        let Problem { rows, table, kernel, .. } = self.problem;
        let [first, second] = self.pair.map(|class| table.lines(rows, &self.members, class));
        let gram = Gram::new(self.members.len(), |at, values| {
            let (left, right) = values.split_at_mut(self.first_count);
            kernel.apply(&first[at], left);
            kernel.apply(&second[at], right);
        });
        kernel.check_finite(&*gram.diagonal).map(|()| gram)
    }

    /// Many rows of a working set will not move, so those without lines are measured against the set only.
    fn gram_of(&self, set: &[usize]) -> Result<Gram> {
        let Problem { rows, table, kernel, .. } = self.problem;
        let rows = pick(rows, &pick(&self.members, set));
        let cached: Vec<_> = set.iter().map(|&at| self.cached(at)).collect();
        let unknown: Vec<_> = (0..set.len()).filter(|&at| cached[at].is_none()).collect();
        let measured = table.between(&pick(&rows, &unknown), &rows);
        let (left, right) = set.split_at(set.partition_point(|&at| at < self.first_count));
        let gram = Gram::new(set.len(), |at, values| match &cached[at] {
            Some([first, second]) => {
                let left = left.iter().map(|&at| first[at]);
                let measures: Vec<_> =
                    left.chain(right.iter().map(|&at| second[at - self.first_count])).collect();
                kernel.apply(&measures, values);
            }
            None => kernel.apply(&measured[unknown.partition_point(|&other| other < at)], values),
        });
        kernel.check_finite(&*gram.diagonal).map(|()| gram)
    }

    fn solution(&self, steps: usize) -> Solution {
        let free = self.variables.iter().zip(&self.gradient).filter(|(variable, _)| variable.is_free());
        let (sum, count) = free.fold((0.0, 0.0), |(sum, count), (_, slope)| (sum + slope, count + 1.0));
        let (highest, lowest) = extremes(&self.variables, &self.gradient);
        let bias = if count > 0.0 { sum / count } else { highest.midpoint(lowest) };
        let halves: [_; 2] = self.variables.split_at(self.first_count).into();
        let beta = halves.map(|half| half.iter().map(|variable| variable.beta as f32).collect());
        Solution { beta, bias: bias as f32, steps }
    }
}

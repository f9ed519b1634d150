//! One candidate to one model.

use itertools::Itertools;
use ndarray::ArrayView2;
use ocellus_artifact::Floats;
use ocellus_core::{Result, Training};
use ocellus_math::{add_scaled, row_slices};
use rayon::prelude::*;

use crate::kernel::{Kernel, Kernels, Linear, Tuned};
use crate::model::Machine;
use crate::pairs;
use crate::params::{Settings, Spread};
use crate::path::{self, Problem, Solution};
use crate::stored::{Saved, Support, Vectors};
use crate::table::{Table, pick};

pub fn fit(kernels: &Kernels, settings: &Settings, train: &Training) -> Result<(Machine, Dual)> {
    let Spread { mean: centre, scale } = Spread::of(train.rows);
    let coefficients = settings.coefficients(scale);
    let kernel = Tuned { kernel: kernels.find(&settings.kernel)?, coefficients };
    let (rows, is_linear) = (row_slices(train.rows), settings.kernel == Linear.name());
    let mut dual = solve(&kernel, settings, train, &centre)?;
    // The terms are large and nearly cancel, so their factors have to be those of the vectors as they are stored.
    if settings.bits.is_some() && !is_linear {
        let kept = dual.terms.iter().flatten().map(|term| term.row).sorted().collect_vec();
        let vectors = Vectors::new(&pick(&rows, &kept), &centre, settings.bits);
        let values = vectors.get(0..kept.len(), &centre).expect("they were just rounded");
        let rounded = Training {
            rows: ArrayView2::from_shape((kept.len(), centre.len()), &values).expect("a row for each"),
            labels: &pick(train.labels, &kept),
            weights: &pick(train.weights, &kept),
            ..*train
        };
        dual = solve(&kernel, settings, &rounded, &centre)?;
        dual.terms.iter_mut().flatten().for_each(|term| term.row = kept[term.row]);
    }
    let support = |terms: &Vec<Term>| match is_linear {
        true => summed_support(terms, &rows, train.classes - 1),
        false => listed_support(terms, &rows, train.classes - 1, &centre, settings.bits),
    };
    let saved = Saved {
        kernel: settings.kernel.clone(),
        coefficients,
        supports: dual.terms.iter().map(support).collect(),
        centre: Floats(centre),
        biases: dual.biases.clone(),
        support_rows: weightiest_first(&dual.terms),
    };
    Ok((Machine::new(kernels, saved)?, dual))
}

fn solve(kernel: &Tuned, settings: &Settings, train: &Training, centre: &[f32]) -> Result<Dual> {
    let table = Table::new(kernel.kernel.measure(), train, &[], centre);
    let (rows, weights, kernel) = (row_slices(train.rows), train.weights, kernel.clone());
    let (tolerance, most_steps) = (settings.tol.unwrap_or(path::TOLERANCE), settings.max_iter);
    let problem = Problem { rows, weights, table: &table, kernel, tolerance, most_steps };
    let solutions: Vec<_> = solve_pairs(&problem, &[settings.c])?.into_iter().flatten().collect();
    let classes = table.members.iter().enumerate();
    let terms = classes.map(|(class, members)| terms(class, train.classes, members, &solutions)).collect();
    let (biases, steps) = solutions.iter().map(|solution| (solution.bias, solution.steps)).unzip();
    Ok(Dual { terms, biases, steps })
}

/// For each pair of classes, its solution at each of the rising `costs`.
pub fn solve_pairs(problem: &Problem, costs: &[f64]) -> Result<Vec<Vec<Solution>>> {
    let pairs = pairs::all(problem.table.members.len());
    pairs.into_par_iter().map(|pair| path::solve(problem, pair, costs)).collect()
}

/// The solution of every pair of classes. A pair's margin is `bias + Σ β·K(row, x)`.
pub struct Dual {
    /// The support vectors of each class.
    pub terms: Vec<Vec<Term>>,
    pub biases: Vec<f32>,
    /// The solver's steps for each pair.
    pub steps: Vec<usize>,
}

/// A support vector's training row, and its β against each other class.
pub struct Term {
    pub row: usize,
    pub beta: Vec<f32>,
}

fn terms(class: usize, classes: usize, members: &[usize], solutions: &[Solution]) -> Vec<Term> {
    let beta = |at: usize| {
        pairs::of_class(class, classes).map(|(pair, side)| solutions[pair].beta[side][at]).collect()
    };
    let terms = members.iter().enumerate().map(|(at, &row)| Term { row, beta: beta(at) });
    terms.filter(|term| term.beta.iter().any(|&beta| beta != 0.0)).collect()
}

fn listed_support(
    terms: &[Term],
    rows: &[&[f32]],
    opponents: usize,
    centre: &[f32],
    bits: Option<u8>,
) -> Support {
    let vectors = Vectors::new(&terms.iter().map(|term| rows[term.row]).collect_vec(), centre, bits);
    let beta = (0..opponents).flat_map(|other| terms.iter().map(move |term| term.beta[other]));
    Support { count: terms.len(), vectors, beta: Floats(beta.collect()) }
}

/// Under the linear kernel, the support vectors against each other class add up to one.
fn summed_support(terms: &[Term], rows: &[&[f32]], opponents: usize) -> Support {
    let sum = |other: usize| {
        let mut sum = vec![0.0; rows.first().map_or(0, |row| row.len())];
        terms.iter().for_each(|term| add_scaled(&mut sum, f64::from(term.beta[other]), rows[term.row]));
        sum.into_iter().map(|value| value as f32)
    };
    let identity = ndarray::Array2::eye(opponents).into_iter().collect();
    let vectors = Vectors::Exact(Floats((0..opponents).flat_map(sum).collect()));
    Support { count: opponents, vectors, beta: Floats(identity) }
}

fn weightiest_first(terms: &[Vec<Term>]) -> Vec<u32> {
    let weight = |term: &Term| term.beta.iter().map(|beta| beta.abs()).sum::<f32>();
    let weighted = terms.iter().flatten().map(|term| (weight(term), term.row as u32));
    weighted.sorted_by(|a, b| b.0.total_cmp(&a.0)).map(|(_, row)| row).collect()
}

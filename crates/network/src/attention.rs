//! Attention with several heads (Vaswani and others, 2017).

use std::ops::Range;

use itertools::Itertools;
use ndarray::Array2;
use ocellus_math::{AttentionHead, Panels, exp_scaled};
use rayon::prelude::*;

use crate::linear::Precision;
use crate::map::{FeatureMap, rows_mut};

/// The keys and values of a picture, ready for its queries.
pub struct Attention<'a> {
    input: &'a FeatureMap,
    heads: Vec<Head>,
}

enum Head {
    Integers(AttentionHead),
    Floats { keys: Panels, values: Panels, tokens: usize },
}

impl<'a> Attention<'a> {
    pub fn new(input: &'a FeatureMap, heads: usize, precision: Precision) -> Self {
        let width = input.channels() / 3 / heads;
        let head = |head: usize| {
            let [keys, values] =
                [1, 2].map(|part| columns(input, 0..input.len(), (part * heads + head) * width, width));
            match precision {
                Precision::Int8 => Head::Integers(AttentionHead::new(&keys, &values)),
                Precision::Float32 => {
                    let table = |rows: &[&[f32]]| {
                        Array2::from_shape_vec((rows.len(), width), rows.concat()).expect("whole rows")
                    };
                    Head::Floats {
                        keys: Panels::new(table(&keys).view()),
                        values: Panels::new(table(&values).t()),
                        tokens: keys.len(),
                    }
                }
            }
        };
        Self { input, heads: (0..heads).into_par_iter().map(head).collect() }
    }

    /// These rows of the output.
    pub fn attend(&self, tokens: Range<usize>) -> Array2<f32> {
        let mut output = Array2::zeros((tokens.len(), self.input.channels() / 3));
        let width = output.ncols() / self.heads.len();
        for (head, start) in self.heads.iter().zip((0..).step_by(width)) {
            let mut results = rows_mut(&mut output).map(|row| &mut row[start..][..width]).collect_vec();
            head.attend(&columns(self.input, tokens.clone(), start, width), &mut results);
        }
        output
    }
}

impl Head {
    fn attend(&self, queries: &[&[f32]], results: &mut [&mut [f32]]) {
        match self {
            Self::Integers(head) => head.attend(queries, results),
            Self::Floats { keys, values, tokens } => {
                let mut table = Array2::zeros((queries.len(), *tokens));
                let mut shares = rows_mut(&mut table).collect_vec();
                keys.add_dots(queries, &mut shares);
                shares
                    .iter_mut()
                    .for_each(|scores| softmax(scores, (queries[0].len() as f32).sqrt().recip()));
                values.add_dots(&shares.iter().map(|row| &**row).collect_vec(), results);
            }
        }
    }
}

fn softmax(scores: &mut [f32], factor: f32) {
    let greatest = scores.iter().copied().fold(f32::MIN, f32::max);
    let gaps = scores.iter().map(|score| score - greatest).collect_vec();
    exp_scaled(scores, factor, &gaps);
    let per_sum = scores.iter().copied().fold(0.0, f32::algebraic_add).recip();
    scores.iter_mut().for_each(|share| *share *= per_sum);
}

fn columns(input: &FeatureMap, rows: Range<usize>, start: usize, width: usize) -> Vec<&[f32]> {
    input.rows_from(rows.start).take(rows.len()).map(|row| &row[start..][..width]).collect()
}

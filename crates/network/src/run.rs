//! Computes layers. A band of rows goes through as many of them as it can at once, and so stays in one core's cache.

use std::ops::Range;

use ndarray::{Array2, CowArray, Ix2, s};
use ocellus_math::{gelu, normalize};
use rayon::prelude::*;

use crate::attention::Attention;
use crate::layer::{Affine, Layer, Residual};
use crate::linear::Precision;
use crate::map::{FeatureMap, rows_mut};

/// Whole register tiles for every instruction set, and enough of them to repay reading the weights.
const BAND: usize = 48;
const LEAST_BAND: usize = 12;

/// One picture's way through a network. No result depends on the length of the bands.
#[derive(Clone, Copy)]
pub struct Run {
    pub precision: Precision,
    /// How many threads the picture should keep busy.
    pub threads: usize,
    /// Whether no later layer reads any token but the class token, once attention has run.
    pub class_token_only: bool,
}

impl Run {
    pub fn block(self, block: &[Residual], input: FeatureMap) -> FeatureMap {
        block.iter().fold(input, |input, Residual { branch, shortcut, after }| {
            let (mut sum, projected) = (self.layers(branch, &input), self.layers_if_any(shortcut, &input));
            let bypass = projected.as_ref().unwrap_or(&input);
            for (sum, bypass) in sum.bands.iter_mut().zip(&bypass.bands) {
                *sum += &bypass.slice(s![..sum.nrows(), ..]);
            }
            self.layers_if_any(after, &sum).unwrap_or(sum)
        })
    }

    pub fn layers(self, layers: &[Layer], input: &FeatureMap) -> FeatureMap {
        self.layers_if_any(layers, input).unwrap_or_else(|| input.clone())
    }

    fn layers_if_any(self, layers: &[Layer], input: &FeatureMap) -> Option<FeatureMap> {
        let passes = layers.chunk_by(|_, next| !next.mixes_rows());
        passes.fold(None, |map, layers| Some(self.pass(layers, map.as_ref().unwrap_or(input))))
    }

    /// Only the first of the layers may mix rows.
    fn pass(self, layers: &[Layer], input: &FeatureMap) -> FeatureMap {
        ocellus_core::check_interrupt();
        let FeatureMap { width, height, has_class_token, .. } = *input;
        let map = |[width, height]: [usize; 2], has_class_token, bands| FeatureMap {
            width,
            height,
            has_class_token,
            bands,
        };
        let bands = |rows: usize, make: &(dyn Fn(Range<usize>) -> Array2<f32> + Sync)| {
            let length = rows.div_ceil(self.threads).next_multiple_of(LEAST_BAND).min(BAND);
            let bands = (0..rows).into_par_iter().step_by(length).with_max_len(1);
            bands
                .map(|start| row_by_row(&layers[1..], make(start..rows.min(start + length)).into()))
                .collect()
        };
        match &layers[0] {
            Layer::Unfold(window) | Layer::MaxPool(window) => {
                let make = |places| match layers[0] {
                    Layer::Unfold(_) => window.unfold(input, places),
                    _ => window.max_pool(input, places),
                };
                let size = window.size(input);
                map(size, false, bands(size[0] * size[1], &make))
            }
            Layer::Positions(positions) => {
                map([width, height], true, bands(1 + input.len(), &|tokens| positions.tokens(input, tokens)))
            }
            Layer::Attention { heads } => {
                let attention = Attention::new(input, *heads, self.precision);
                let queries = if self.class_token_only && has_class_token { 1 } else { input.len() };
                map([width, height], has_class_token, bands(queries, &|tokens| attention.attend(tokens)))
            }
            _ => {
                let bands =
                    input.bands.par_iter().with_max_len(1).map(|band| row_by_row(layers, band.into()));
                map([width, height], has_class_token, bands.collect())
            }
        }
    }
}

/// Whatever comes before a linear layer is applied as that layer reads each row.
fn row_by_row(layers: &[Layer], rows: CowArray<f32, Ix2>) -> Array2<f32> {
    let steps = layers.split_inclusive(|layer| matches!(layer, Layer::Linear(_)));
    let rows = steps.fold(rows, |rows, step| match step {
        [before @ .., Layer::Linear(linear)] => {
            linear.apply(rows.view(), &|row| in_place(before, row)).into()
        }
        _ => {
            let mut rows = rows.into_owned();
            rows_mut(&mut rows).for_each(|row| in_place(step, row));
            rows.into()
        }
    });
    rows.into_owned()
}

fn in_place(layers: &[Layer], row: &mut [f32]) {
    for layer in layers {
        match layer {
            Layer::Normalize { epsilon } => _ = normalize(row, *epsilon),
            Layer::Gelu => gelu(row),
            Layer::Relu => row.iter_mut().for_each(|value| *value = if *value < 0.0 { 0.0 } else { *value }),
            Layer::Affine(Affine { scale, shift }) => {
                for ((value, scale), shift) in row.iter_mut().zip(&scale.0).zip(&shift.0) {
                    *value = *value * scale + shift;
                }
            }
            _ => unreachable!("the other layers start a pass or end a step"),
        }
    }
}

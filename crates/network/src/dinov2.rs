//! DINOv2 (Oquab and others, 2023): a vision transformer, under the transformers library's names.

use itertools::Itertools;
use ndarray::{Axis, s};
use ocellus_artifact::Floats;
use ocellus_core::Result;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::layer::{Layer, Residual};
use crate::linear::Linear;
use crate::network::Description;
use crate::positions::Positions;
use crate::weights::{ANY, Weights};
use crate::window::Window;

/// The part of `config.json` that the weights' shapes do not tell.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Transformer {
    pub num_attention_heads: usize,
    pub layer_norm_eps: f32,
    pub patch_size: u32,
}

pub fn dinov2(weights: &Weights, config: Transformer) -> Result<Description> {
    const PATCHES: &str = "embeddings.patch_embeddings.projection";
    let (side, kernels) = weights.kernels(PATCHES)?;
    let modules = Modules { weights, config, width: kernels.nrows() };
    let stem = vec![
        Layer::Unfold(Window { side, stride: side, padding: 0 }),
        Layer::Linear(Linear::new(kernels, modules.vector(PATCHES, "bias")?)),
        modules.positions()?,
    ];
    let blocks = weights
        .numbered("encoder.layer")
        .par_iter()
        .map(|name| modules.block(name))
        .collect::<Result<_>>()?;
    Ok(Description { stem, blocks, end: modules.norm("layernorm")?.into() })
}

struct Modules<'a> {
    weights: &'a Weights<'a>,
    config: Transformer,
    width: usize,
}

impl Modules<'_> {
    fn block(&self, name: &str) -> Result<Vec<Residual>> {
        let part = |part| format!("{name}.{part}");
        let residual = |norm, layers: [Layer; 3], scale| -> Result<_> {
            let scale = Layer::affine(self.vector(&part(scale), "lambda1")?, vec![0.0; self.width]);
            let branch = self.norm(&part(norm))?.into_iter().chain(layers).chain([scale]).collect();
            Ok(Residual { branch, ..Residual::default() })
        };
        let attention = [
            self.linear(
                &["attention.attention.query", "attention.attention.key", "attention.attention.value"]
                    .map(part),
                self.width,
            )?,
            Layer::Attention { heads: self.config.num_attention_heads },
            self.linear(&[part("attention.output.dense")], self.width)?,
        ];
        let perceptron = [
            self.linear(&[part("mlp.fc1")], self.width)?,
            Layer::Gelu,
            self.linear(&[part("mlp.fc2")], ANY)?,
        ];
        Ok(vec![
            residual("norm1", attention, "layer_scale1")?,
            residual("norm2", perceptron, "layer_scale2")?,
        ])
    }

    /// One layer with the outputs of all of these.
    fn linear(&self, names: &[String], inputs: usize) -> Result<Layer> {
        let (mut matrices, mut bias) = (Vec::new(), Vec::new());
        for name in names {
            let matrix = self.weights.tensor(&format!("{name}.weight"), [ANY, inputs])?;
            bias.extend(self.weights.vector(&format!("{name}.bias"), matrix.nrows())?);
            matrices.push(matrix);
        }
        let matrix =
            ndarray::concatenate(Axis(0), &matrices.iter().map(|matrix| matrix.view()).collect_vec());
        Ok(Layer::Linear(Linear::new(matrix.expect("they have the same inputs"), bias)))
    }

    fn norm(&self, name: &str) -> Result<[Layer; 2]> {
        let affine = Layer::affine(self.vector(name, "weight")?, self.vector(name, "bias")?);
        Ok([Layer::Normalize { epsilon: self.config.layer_norm_eps }, affine])
    }

    fn positions(&self) -> Result<Layer> {
        let learned = self.weights.tensor("embeddings.position_embeddings", [1, ANY, self.width])?;
        let class_token =
            self.weights.tensor("embeddings.cls_token", [1, 1, self.width])? + learned.slice(s![.., ..1, ..]);
        let places = Floats(learned.iter().skip(self.width).copied().collect());
        Ok(Layer::Positions(Positions { class_token: Floats(class_token.into_iter().collect()), places }))
    }

    fn vector(&self, module: &str, name: &str) -> Result<Vec<f32>> {
        self.weights.vector(&format!("{module}.{name}"), self.width)
    }
}

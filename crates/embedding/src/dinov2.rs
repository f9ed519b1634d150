//! DINOv2 (Oquab and others, 2023): a vision transformer, under the transformers library's names. The embedding is
//! the class token after the last normalisation.

use ocellus_core::{NetworkError, Result, Shape};
use rayon::prelude::*;
use rten_simd::{SimdOp, SimdUnaryOp};
use rten_tensor::prelude::*;
use rten_vecmath::{Gelu, Softmax};

use crate::card::Transformer;
use crate::grid::{Convolution, Grid, Window};
use crate::layers::{LayerNorm, Linear, Rows, rows_mut, values_mut};
use crate::network::Network;
use crate::weights::{ANY, Weights};

pub struct Dinov2 {
    patches: Convolution,
    /// The class token, then a position per patch: what the tokens are before the picture is added.
    start: Rows,
    blocks: Vec<Block>,
    norm: LayerNorm,
}

struct Block {
    heads: usize,
    attention_norm: LayerNorm,
    query: Linear,
    key: Linear,
    value: Linear,
    merge: Linear,
    perceptron_norm: LayerNorm,
    widen: Linear,
    narrow: Linear,
}

impl Dinov2 {
    pub fn load(weights: &Weights, config: Transformer, shape: Shape) -> Result<Self> {
        const PATCHES: &str = "embeddings.patch_embeddings.projection";
        let (side, kernels) = Convolution::kernels(weights, PATCHES, 3)?;
        let width = kernels.size(0);
        (shape.width.min(shape.height) >= side).ok_or(NetworkError::SmallInput { shape })?;
        width
            .is_multiple_of(config.num_attention_heads)
            .ok_or_else(|| NetworkError::Misfit { name: "num_attention_heads".into() })?;
        let linear = Linear::new(kernels.view(), Some(weights.vector(&format!("{PATCHES}.bias"), width)?));
        let names = weights.numbered(0, |index| format!("encoder.layer.{index}"));
        Ok(Self {
            patches: Convolution { window: Window { side, stride: side, padding: 0 }, linear },
            start: start(weights, width, shape.width / side, shape.height / side)?,
            blocks: names
                .par_iter()
                .map(|name| Block::load(weights, name, width, config))
                .collect::<Result<_>>()?,
            norm: LayerNorm::load(weights, "layernorm", width, config.layer_norm_eps)?,
        })
    }
}

impl Network for Dinov2 {
    fn features(&self) -> usize {
        self.start.size(1)
    }

    fn embed(&self, picture: &Grid) -> Vec<f32> {
        let mut tokens = self.start.clone();
        let patches = self.patches.apply(picture).places.into_data();
        let of_patches = values_mut(&mut tokens)[self.features()..].iter_mut();
        of_patches.zip(patches).for_each(|(token, patch)| *token += patch);
        for (index, block) in self.blocks.iter().enumerate() {
            // Nothing reads the patches' tokens after the last block.
            let wanted = if index + 1 == self.blocks.len() { 1 } else { tokens.size(0) };
            tokens = block.apply(&tokens, wanted);
        }
        self.norm.apply(&tokens).slice(0).to_vec()
    }
}

impl Block {
    fn load(weights: &Weights, name: &str, width: usize, config: Transformer) -> Result<Self> {
        let norm = |part| LayerNorm::load(weights, &format!("{name}.{part}"), width, config.layer_norm_eps);
        let linear = |part, outputs| Linear::load(weights, &format!("{name}.{part}"), outputs, width);
        // A layer scale follows each branch, and is folded into the branch's last layer.
        let scaled = |part, inputs, scale| -> Result<Linear> {
            let factors = weights.vector(&format!("{name}.{scale}.lambda1"), width)?;
            let bias = weights.vector(&format!("{name}.{part}.bias"), width)?;
            let bias = bias.iter().zip(&factors).map(|(bias, factor)| bias * factor).collect();
            let matrix = weights.tensor(&format!("{name}.{part}.weight"), [width, inputs])?;
            Ok(Linear::scaled(matrix, &factors, bias))
        };
        let widen = linear("mlp.fc1", ANY)?;
        Ok(Self {
            heads: config.num_attention_heads,
            attention_norm: norm("norm1")?,
            query: linear("attention.attention.query", width)?,
            key: linear("attention.attention.key", width)?,
            value: linear("attention.attention.value", width)?,
            merge: scaled("attention.output.dense", width, "layer_scale1")?,
            perceptron_norm: norm("norm2")?,
            narrow: scaled("mlp.fc2", widen.outputs(), "layer_scale2")?,
            widen,
        })
    }

    /// The first `wanted` tokens after this block.
    fn apply(&self, tokens: &Rows, wanted: usize) -> Rows {
        let mut output = tokens.slice(..wanted).to_tensor();
        self.merge.add_to(&mut output, self.attention(&self.attention_norm.apply(tokens), wanted).view());
        let mut hidden = self.widen.apply(self.perceptron_norm.apply(&output).view());
        Gelu {}.map_mut(values_mut(&mut hidden));
        self.narrow.add_to(&mut output, hidden.view());
        output
    }

    fn attention(&self, tokens: &Rows, wanted: usize) -> Rows {
        let width = tokens.size(1) / self.heads;
        let mut queries = self.query.apply(tokens.slice(..wanted));
        let scale = (width as f32).sqrt().recip();
        queries.apply(|query| query * scale);
        let (keys, values) = (self.key.apply(tokens.view()), self.value.apply(tokens.view()));
        let mut output = Rows::zeros(queries.shape());
        for head in 0..self.heads {
            let own = head * width..(head + 1) * width;
            let keys = Linear::new(keys.slice((.., own.clone())), None);
            let values = Linear::new(values.slice((.., own.clone())).transposed(), None);
            let mut shares = keys.apply(queries.slice((.., own.clone())));
            rows_mut(&mut shares).for_each(|row| _ = Softmax::new_mut(row).dispatch());
            for (row, mixed) in rows_mut(&mut output).zip(rows_mut(&mut values.apply(shares.view()))) {
                row[own.clone()].copy_from_slice(mixed);
            }
        }
        output
    }
}

/// Positions were learned for one square of patches, and are resampled to `columns` by `rows`.
fn start(weights: &Weights, width: usize, columns: usize, rows: usize) -> Result<Rows> {
    let learned = weights.tensor("embeddings.position_embeddings", [1, ANY, width])?.into_data();
    let learned: Vec<&[f32]> = learned.chunks_exact(width).collect();
    let side = (learned.len() - 1).isqrt();
    if side == 0 || side * side + 1 != learned.len() {
        return Err(NetworkError::Misfit { name: "embeddings.position_embeddings".into() }.into());
    }
    let class = weights.tensor("embeddings.cls_token", [1, 1, width])?;
    let mut tokens: Vec<f32> =
        class.iter().zip(learned[0]).map(|(token, position)| token + position).collect();
    for patch in 0..columns * rows {
        let mut token = vec![0.0; width];
        for (y, down) in bicubic(patch / columns, rows, side) {
            for (x, across) in bicubic(patch % columns, columns, side) {
                let terms = token.iter_mut().zip(learned[1 + y * side + x]);
                terms.for_each(|(sum, value)| *sum += down * across * value);
            }
        }
        tokens.extend(token);
    }
    Ok(Rows::from_data([1 + columns * rows, width], tokens))
}

/// The four of `old` samples that make up sample `index` of `new`, with their weights. This is PyTorch's bicubic
/// filter, which is sharper than those of picture libraries and does not widen when it shrinks.
fn bicubic(index: usize, new: usize, old: usize) -> [(usize, f32); 4] {
    const A: f32 = -0.75;
    let centre = (index as f32 + 0.5) * old as f32 / new as f32 - 0.5;
    [-1.0, 0.0, 1.0, 2.0].map(|offset| {
        let sample = centre.floor() + offset;
        let weight = match (sample - centre).abs() {
            near @ ..=1.0 => ((A + 2.0) * near - (A + 3.0)) * near * near + 1.0,
            far => A * (((far - 5.0) * far + 8.0) * far - 4.0),
        };
        ((sample as usize).min(old - 1), weight)
    })
}

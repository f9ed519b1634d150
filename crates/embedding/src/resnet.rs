//! ResNet (He, Zhang, Ren and Sun, 2016), under timm's names. The embedding is the mean of the last block's places.

use ocellus_core::{NetworkError, Result};
use rten_tensor::prelude::*;

use crate::grid::{Convolution, Grid, Window};
use crate::layers::{Linear, rows_mut, values_mut};
use crate::network::Network;
use crate::weights::Weights;

const POOL: Window = Window { side: 3, stride: 2, padding: 1 };
/// PyTorch's default for batch normalisation.
const EPSILON: f32 = 1e-5;

pub struct ResNet {
    stem: Convolution,
    blocks: Vec<Block>,
    features: usize,
}

struct Block {
    first: Convolution,
    rest: Vec<Convolution>,
    /// Where the block changes the picture's size or channels.
    shortcut: Option<Convolution>,
}

impl ResNet {
    pub fn load(weights: &Weights) -> Result<Self> {
        let stem = convolution(weights, "conv1", "bn1", 3, 2)?;
        let mut features = stem.linear.outputs();
        let mut blocks = Vec::new();
        for stage in 1..=4 {
            for (index, name) in
                weights.numbered(0, |index| format!("layer{stage}.{index}")).iter().enumerate()
            {
                let block =
                    Block::load(weights, name, features, if stage > 1 && index == 0 { 2 } else { 1 })?;
                features = block.outputs();
                blocks.push(block);
            }
        }
        Ok(Self { stem, blocks, features })
    }
}

impl Network for ResNet {
    fn features(&self) -> usize {
        self.features
    }

    fn embed(&self, picture: &Grid) -> Vec<f32> {
        let start = self.stem.apply(picture).rectified_max_pool(POOL);
        let mut end = self.blocks.iter().fold(start, |grid, block| block.apply(&grid));
        let share = 1.0 / end.places.size(0) as f32;
        let mut mean = vec![0.0; self.features];
        for place in rows_mut(&mut end.places) {
            mean.iter_mut().zip(place).for_each(|(mean, value)| *mean += share * *value);
        }
        mean
    }
}

impl Block {
    fn load(weights: &Weights, name: &str, inputs: usize, stride: usize) -> Result<Self> {
        // A bottleneck has three convolutions and strides in the second; a basic block in the first of two.
        let depth = if weights.has(&format!("{name}.conv3")) { 3 } else { 2 };
        let layer = |number: usize, inputs| {
            let stride = if number == depth - 1 { stride } else { 1 };
            let [kernels, norm] = ["conv", "bn"].map(|kind| format!("{name}.{kind}{number}"));
            convolution(weights, &kernels, &norm, inputs, stride)
        };
        let shortcut = weights.has(&format!("{name}.downsample")).then(|| {
            let [kernels, norm] = [0, 1].map(|number| format!("{name}.downsample.{number}"));
            convolution(weights, &kernels, &norm, inputs, stride)
        });
        let mut block = Self { first: layer(1, inputs)?, rest: Vec::new(), shortcut: shortcut.transpose()? };
        for number in 2..=depth {
            block.rest.push(layer(number, block.outputs())?);
        }
        let bypassed =
            block.shortcut.as_ref().map_or((inputs, 1), |it| (it.linear.outputs(), it.window.stride));
        (bypassed == (block.outputs(), stride))
            .ok_or_else(|| NetworkError::Misfit { name: format!("{name}.downsample") })?;
        Ok(block)
    }

    fn outputs(&self) -> usize {
        self.rest.last().unwrap_or(&self.first).linear.outputs()
    }

    fn apply(&self, input: &Grid) -> Grid {
        let mut output =
            self.rest.iter().fold(self.first.apply(input), |grid, layer| layer.apply(&grid.rectified()));
        let projected = self.shortcut.as_ref().map(|shortcut| shortcut.apply(input));
        let bypassed = projected.as_ref().unwrap_or(input).places.data().expect("rows are contiguous");
        values_mut(&mut output.places).iter_mut().zip(bypassed).for_each(|(value, other)| *value += other);
        output.rectified()
    }
}

/// A convolution with the batch normalisation after it folded in.
fn convolution(
    weights: &Weights,
    name: &str,
    norm: &str,
    inputs: usize,
    stride: usize,
) -> Result<Convolution> {
    let (side, kernels) = Convolution::kernels(weights, name, inputs)?;
    let vector = |part| weights.vector(&format!("{norm}.{part}"), kernels.size(0));
    let (mut factors, mut bias) = (vector("weight")?, vector("bias")?);
    let statistics = vector("running_mean")?.into_iter().zip(vector("running_var")?);
    for ((factor, bias), (mean, variance)) in factors.iter_mut().zip(&mut bias).zip(statistics) {
        *factor /= (variance + EPSILON).sqrt();
        *bias -= mean * *factor;
    }
    let linear = Linear::scaled(kernels, &factors, bias);
    Ok(Convolution { window: Window { side, stride, padding: side / 2 }, linear })
}

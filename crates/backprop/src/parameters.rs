//! All of a model's weights lie in one list, and so do their gradients.

use std::ops::Range;

use ndarray::ArrayView2;
use ocellus_core::Generator;
use ocellus_math::Panels;
use rand::RngExt;
use rayon::prelude::*;

use crate::layer::Layer;
use crate::weights::{Block, Kind, Weights};

/// Makes layers, and gives each its place in the list.
#[derive(Default)]
pub struct Parameters {
    blocks: Vec<Block>,
}

impl Parameters {
    pub fn linear(&mut self, inputs: usize, outputs: usize, gain: f32) -> Layer {
        Layer::Linear(self.add(outputs, inputs, Kind::Hidden, gain))
    }

    /// A model's last linear layer, which starts with small weights.
    pub fn output(&mut self, inputs: usize, outputs: usize) -> Layer {
        Layer::Linear(self.add(outputs, inputs, Kind::Output, 0.1))
    }

    /// A block of ConvNeXt (Liu and others, 2022): a depthwise convolution, and two linear layers on its result.
    pub fn block(&mut self, channels: usize, side: usize) -> Layer {
        let (spatial, widen) = (self.depthwise(channels, side), self.linear(channels, 2 * channels, 1.0));
        Layer::Residual(vec![
            spatial,
            Layer::Normalize,
            widen,
            Layer::Gelu,
            self.linear(2 * channels, channels, 0.5),
        ])
    }

    /// A convolution of each channel by itself, with an odd `side` and zeros around the picture. The channels are a
    /// multiple of 16.
    pub fn depthwise(&mut self, channels: usize, side: usize) -> Layer {
        Layer::Depthwise { block: self.add(channels, side * side, Kind::Depthwise, 1.0), side }
    }

    fn add(&mut self, outputs: usize, terms: usize, kind: Kind, gain: f32) -> usize {
        self.blocks.push(Block { start: self.count(), outputs, terms, kind, gain });
        self.blocks.len() - 1
    }

    pub fn count(&self) -> usize {
        self.blocks.last().map_or(0, |block| block.bias().end)
    }

    /// Random weights, and biases of zero.
    pub fn initial(&self, random: &mut Generator) -> Vec<f32> {
        let mut values = vec![0.0; self.count()];
        for block in &self.blocks {
            let most = block.gain * (3.0 / block.terms as f32).sqrt();
            values[block.weights()].fill_with(|| most * random.random_range(-1.0..1.0));
        }
        values
    }

    pub(crate) fn blocks(&self) -> &[Block] {
        &self.blocks
    }

    /// Each block's part of a list.
    pub(crate) fn split<'a>(&self, mut list: &'a mut [f32]) -> Vec<&'a mut [f32]> {
        self.blocks
            .iter()
            .map(|block| list.split_off_mut(..block.bias().end - block.start).expect("a whole list"))
            .collect()
    }

    /// Where the bias of the layer that was made last lies.
    pub fn last_bias(&self) -> Range<usize> {
        self.blocks.last().map_or(0..0, Block::bias)
    }

    /// For [`forward`](crate::forward) and, if `learns`, for [`backward`](crate::backward).
    pub fn with<'a>(&'a self, values: &'a [f32], learns: bool) -> Weights<'a> {
        let pack = |block: &Block| {
            let matrix = ArrayView2::from_shape((block.outputs, block.terms), &values[block.weights()])
                .expect("whole");
            let wanted = if block.kind == Kind::Depthwise { 0 } else { 1 + usize::from(learns) };
            [matrix, matrix.t()].into_iter().take(wanted).map(Panels::new).collect()
        };
        Weights { blocks: &self.blocks, values, packed: self.blocks.par_iter().map(pack).collect() }
    }
}

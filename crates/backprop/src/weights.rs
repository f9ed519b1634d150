//! The values of a model's parameters, layer by layer.

use std::ops::Range;

use ocellus_math::Panels;

/// One layer's weights, and then a bias for each output.
pub(crate) struct Block {
    pub start: usize,
    pub outputs: usize,
    /// The weights of one output.
    pub terms: usize,
    pub kind: Kind,
    /// The deviation that its outputs start with, given inputs with one of 1.
    pub gain: f32,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Kind {
    Hidden,
    Output,
    Depthwise,
}

/// Values of the parameters, with the matrices packed for their products.
pub struct Weights<'a> {
    pub(crate) blocks: &'a [Block],
    pub(crate) values: &'a [f32],
    /// For each block that is a matrix: by outputs, and then by inputs if gradients are wanted.
    pub(crate) packed: Vec<Vec<Panels>>,
}

impl Block {
    pub fn weights(&self) -> Range<usize> {
        self.start..self.start + self.outputs * self.terms
    }

    pub fn bias(&self) -> Range<usize> {
        self.weights().end..self.weights().end + self.outputs
    }
}

impl Weights<'_> {
    /// A block's weights and its bias.
    pub(crate) fn of(&self, block: usize) -> (&[f32], &[f32]) {
        let block = &self.blocks[block];
        (&self.values[block.weights()], &self.values[block.bias()])
    }

    /// The same parts of a list of gradients.
    pub(crate) fn gradients<'g>(&self, block: usize, all: &'g mut [f32]) -> (&'g mut [f32], &'g mut [f32]) {
        let block = &self.blocks[block];
        all[block.start..block.bias().end].split_at_mut(block.weights().len())
    }

    pub(crate) fn packed(&self, block: usize) -> &[Panels] {
        &self.packed[block]
    }
}

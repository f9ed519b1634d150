//! Layers that work on rows, as thin wrappers of rten's kernels.

use ocellus_core::Result;
use rten_gemm::{BiasVector, GemmExecutor, GemmInputA, GemmInputB, GemmOptions, PackedBMatrix};
use rten_simd::SimdOp;
use rten_tensor::prelude::*;
use rten_tensor::{Matrix, NdTensor};
use rten_vecmath::{Normalize, NormalizeOptions, Sum, SumSquareSub};

use crate::weights::Weights;

/// A row per token or per place in a picture.
pub type Rows = NdTensor<f32, 2>;

/// `row × matrixᵀ + bias`, with the matrix packed once for the processor's kernel.
pub struct Linear {
    packed: PackedBMatrix<f32>,
    bias: Option<Vec<f32>>,
}

impl Linear {
    /// `matrix` has a row per output, as in PyTorch.
    pub fn new(matrix: Matrix<f32>, bias: Option<Vec<f32>>) -> Self {
        Self { packed: GemmExecutor::<f32>::new().prepack_b(matrix.transposed()), bias }
    }

    /// The same, with each output multiplied by its factor before the bias is added.
    pub fn scaled(mut matrix: Rows, factors: &[f32], bias: Vec<f32>) -> Self {
        for (row, factor) in rows_mut(&mut matrix).zip(factors) {
            row.iter_mut().for_each(|weight| *weight *= factor);
        }
        Self::new(matrix.view(), Some(bias))
    }

    pub fn load(weights: &Weights, name: &str, outputs: usize, inputs: usize) -> Result<Self> {
        let matrix = weights.tensor(&format!("{name}.weight"), [outputs, inputs])?;
        Ok(Self::new(matrix.view(), Some(weights.vector(&format!("{name}.bias"), matrix.size(0))?)))
    }

    pub fn outputs(&self) -> usize {
        GemmInputB::Packed(&self.packed).cols()
    }

    pub fn apply(&self, input: Matrix<f32>) -> Rows {
        let mut output = Rows::zeros([input.size(0), self.outputs()]);
        self.add_to(&mut output, input);
        output
    }

    /// A residual connection in one pass.
    pub fn add_to(&self, output: &mut Rows, input: Matrix<f32>) {
        let bias = self.bias.as_deref().map(BiasVector::Row);
        let options = GemmOptions { beta: 1.0, bias, ..GemmOptions::default() };
        GemmExecutor::<f32>::new()
            .gemm(values_mut(output), GemmInputA::Unpacked(input), GemmInputB::Packed(&self.packed), options)
            .expect("shapes were checked when the weights were read");
    }
}

pub struct LayerNorm {
    scale: Vec<f32>,
    bias: Vec<f32>,
    epsilon: f32,
}

impl LayerNorm {
    pub fn load(weights: &Weights, name: &str, width: usize, epsilon: f32) -> Result<Self> {
        let vector = |part| weights.vector(&format!("{name}.{part}"), width);
        Ok(Self { scale: vector("weight")?, bias: vector("bias")?, epsilon })
    }

    pub fn apply(&self, input: &Rows) -> Rows {
        let mut output = input.clone();
        for row in rows_mut(&mut output) {
            let mean = Sum::new(row).dispatch() / row.len() as f32;
            let variance = SumSquareSub::new(row, mean).dispatch() / row.len() as f32;
            let options = NormalizeOptions {
                pre_scale_bias: mean,
                scale: (variance + self.epsilon).sqrt().recip(),
                element_scale: Some(&self.scale),
                bias: 0.0,
                element_bias: Some(&self.bias),
            };
            Normalize::new_mut(row, options).dispatch();
        }
        output
    }
}

pub fn values_mut(rows: &mut Rows) -> &mut [f32] {
    rows.data_mut().expect("rows are contiguous")
}

pub fn rows_mut(rows: &mut Rows) -> impl Iterator<Item = &mut [f32]> {
    let width = rows.size(1);
    values_mut(rows).chunks_exact_mut(width)
}

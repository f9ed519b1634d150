//! The layer that takes nearly all of the time: `row·Wᵀ + bias`.

use ndarray::{Array2, ArrayView2, Axis, aview1};
use ocellus_artifact::Floats;
use ocellus_core::{Graph, Value};
use ocellus_math::{Int8Matrix, Int8Panels, Panels, row_slices};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::map::rows_mut;

/// How a network holds its weights and multiplies by them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Precision {
    /// 8-bit products, and attention in 16 bits.
    #[default]
    Int8,
    /// As published: four times the size, and much slower.
    Float32,
}

#[derive(Serialize, Deserialize)]
pub struct Linear {
    matrix: Matrix,
    bias: Floats,
    #[serde(skip)]
    packed: Option<Packed>,
}

/// A row for each output. Model files hold these by position.
#[derive(Serialize, Deserialize)]
enum Matrix {
    Float32(Floats),
    Int8(#[serde(with = "StoredInt8")] Int8Matrix),
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Int8Matrix")]
struct StoredInt8 {
    smoothing: Vec<f32>,
    steps: Vec<f32>,
    #[serde(with = "serde_bytes")]
    values: Vec<u8>,
}

enum Packed {
    Float32(Panels),
    Int8(Int8Panels),
}

impl Linear {
    /// `matrix` has a row for each output, as in PyTorch.
    pub fn new(matrix: Array2<f32>, bias: Vec<f32>) -> Self {
        let matrix =
            Matrix::Float32(Floats(matrix.as_standard_layout().into_owned().into_raw_vec_and_offset().0));
        Self { matrix, bias: Floats(bias), packed: None }
    }

    /// The outputs and the inputs, if the parts agree on them.
    pub(crate) fn shape(&self) -> Option<(usize, usize)> {
        let shape = match &self.matrix {
            Matrix::Float32(_) => self.floats()?.dim(),
            Matrix::Int8(matrix) => matrix.shape()?,
        };
        (shape.0 == self.bias.0.len() && shape.0.min(shape.1) > 0).then_some(shape)
    }

    fn floats(&self) -> Option<ArrayView2<'_, f32>> {
        let (Matrix::Float32(Floats(values)), outputs) = (&self.matrix, self.bias.0.len()) else {
            return None;
        };
        ArrayView2::from_shape((outputs, values.len().checked_div(outputs)?), values).ok()
    }

    /// The same as this layer on inputs that are first scaled and shifted, unless its weights are rounded.
    pub(crate) fn on_scaled(&self, scale: &[f32], shift: &[f32]) -> Option<Self> {
        let matrix = self.floats()?;
        Some(Self::new(
            &matrix * &aview1(scale),
            (matrix.dot(&aview1(shift)) + aview1(&self.bias.0)).to_vec(),
        ))
    }

    /// The same as this layer with its outputs scaled and shifted, unless its weights are rounded.
    pub(crate) fn scaled(&self, scale: &[f32], shift: &[f32]) -> Option<Self> {
        let bias = &aview1(&self.bias.0) * &aview1(scale) + aview1(shift);
        Some(Self::new(&self.floats()? * &aview1(scale).insert_axis(Axis(1)), bias.to_vec()))
    }

    pub(crate) fn quantize(&mut self) {
        if let Some(matrix) = self.floats() {
            self.matrix = Matrix::Int8(Int8Matrix::new(matrix));
        }
    }

    /// The matrix, with a row for each output, and the bias. Rounded weights stay in 8 bits in the graph's file.
    pub(crate) fn export<'g>(&self, graph: &'g Graph) -> [Value<'g>; 2] {
        let matrix = match &self.matrix {
            Matrix::Float32(_) => graph.table(self.floats().expect("a network checks its layers")),
            Matrix::Int8(Int8Matrix { smoothing, steps, values }) => {
                let hadamard = Int8Matrix::hadamard();
                let runs = graph.quantized(values.clone(), steps).reshape(&[-1, hadamard.nrows() as i64]);
                let rows = runs.dot(graph.table(hadamard.view())).reshape(&[steps.len() as i64, -1]);
                rows.slice(1, 0..smoothing.len() as i64) * graph.floats(smoothing)
            }
        };
        [matrix, graph.floats(&self.bias.0)]
    }

    /// Lays the weights out for this processor.
    pub(crate) fn pack(&mut self) {
        self.packed = match &self.matrix {
            Matrix::Float32(_) => self.floats().map(|matrix| Packed::Float32(Panels::new(matrix))),
            Matrix::Int8(matrix) => Some(Packed::Int8(Int8Panels::new(matrix, &self.bias.0))),
        };
    }

    /// The outputs for `prepare(row)` of each row.
    pub(crate) fn apply(&self, rows: ArrayView2<f32>, prepare: &dyn Fn(&mut [f32])) -> Array2<f32> {
        match self.packed.as_ref().expect("a network packs its layers") {
            Packed::Int8(panels) => panels.apply(rows, prepare),
            Packed::Float32(panels) => {
                let mut inputs = rows.to_owned();
                rows_mut(&mut inputs).for_each(prepare);
                let shape = (rows.nrows(), self.bias.0.len());
                let mut outputs =
                    Array2::from_shape_vec(shape, self.bias.0.repeat(shape.0)).expect("sized above");
                panels.add_dots(&row_slices(inputs.view()), &mut Vec::from_iter(rows_mut(&mut outputs)));
                outputs
            }
        }
    }
}

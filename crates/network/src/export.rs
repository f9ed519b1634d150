//! A network as nodes of a graph, in 32 bits.

use ocellus_core::graph::Attribute::{self, Text};
use ocellus_core::{Graph, Result, Value};

use crate::layer::{Affine, Layer, Layout, Residual};
use crate::{Network, Positions, Window};

/// A [`FeatureMap`](crate::FeatureMap) for each picture of a batch.
#[derive(Clone, Copy)]
pub struct ExportedMap<'g> {
    /// By picture, row, column and channel; with a class token, by picture, token and channel.
    rows: Value<'g>,
    /// The places, as they were before they became tokens.
    grid: Value<'g>,
    layout: Layout,
}

impl Network {
    /// See [`maps`](Self::maps). The batch is laid out like [`Graph::picture`].
    pub fn export<'g>(&self, pictures: Value<'g>, blocks: &[usize]) -> Result<Vec<ExportedMap<'g>>> {
        let (description, rows) = (&self.description, pictures.transpose(&[0, 2, 3, 1]) / 255.0);
        let mut map = ExportedMap { rows, grid: rows, layout: Layout::PIXELS }.after(&description.stem)?;
        let mut maps = Vec::new();
        for (index, block) in description.blocks.iter().enumerate() {
            for Residual { branch, shortcut, after } in block {
                let (branch, shortcut) = (map.after(branch)?, map.after(shortcut)?);
                map = ExportedMap { rows: branch.rows + shortcut.rows, ..branch }.after(after)?;
            }
            maps.extend(blocks.contains(&index).then(|| map.after(&description.end)).transpose()?);
        }
        Ok(maps)
    }
}

impl<'g> ExportedMap<'g> {
    pub fn class_token(self) -> Option<Value<'g>> {
        self.layout.has_class_token.then(|| self.rows.at(1, 0))
    }

    /// By picture, row, column and channel.
    pub fn places(self) -> Value<'g> {
        if !self.layout.has_class_token {
            return self.rows;
        }
        let ([pictures, height, width], channels) =
            ([0, 1, 2].map(|it| self.grid.length(it)), self.rows.length(2));
        self.rows.slice(1, 1..i64::MAX).reshape_to(&[pictures, height, width, channels])
    }

    pub fn mean(self) -> Value<'g> {
        self.places().reduce("ReduceMean", 1).reduce("ReduceMean", 1)
    }

    fn after(self, layers: &[Layer]) -> Result<Self> {
        let mut steps =
            layers.chunk_by(|first, second| matches!((first, second), (Layer::Unfold(_), Layer::Linear(_))));
        steps.try_fold(self, |map, step| {
            let grid = if map.layout.has_class_token { map.grid } else { map.rows };
            Ok(Self {
                rows: map.step(step)?,
                grid,
                layout: map.layout.after(step).expect("a network checks its layers"),
            })
        })
    }

    fn step(self, step: &[Layer]) -> Result<Value<'g>> {
        let (rows, graph, channels) = (self.rows, self.rows.graph, self.layout.channels);
        Ok(match step {
            [Layer::Unfold(window), Layer::Linear(linear)] => {
                let ([matrix, bias], side) = (linear.export(graph), window.side as i64);
                let kernels = matrix.reshape(&[0, side, side, -1]).transpose(&[0, 3, 1, 2]);
                windowed(rows, "Conv", *window, &[kernels, bias])
            }
            [Layer::MaxPool(window)] => windowed(rows, "MaxPool", *window, &[]),
            [Layer::Linear(linear)] => {
                let [matrix, bias] = linear.export(graph);
                rows.dot(matrix.transpose(&[1, 0])) + bias
            }
            [Layer::Affine(Affine { scale, shift })] => {
                rows * graph.floats(&scale.0) + graph.floats(&shift.0)
            }
            [Layer::Normalize { epsilon }] => rows.normalize(channels, *epsilon),
            [Layer::Gelu] => rows.gelu(),
            [Layer::Relu] => rows.unary("Relu"),
            [Layer::Positions(positions)] => tokens(rows, positions),
            [Layer::Attention { heads }] if self.layout.has_class_token => {
                attention(rows, *heads, channels / 3 / heads)
            }
            _ => return Err(Graph::refusal("network")),
        })
    }
}

fn windowed<'g>(
    places: Value<'g>,
    operator: &'static str,
    window: Window,
    weights: &[Value<'g>],
) -> Value<'g> {
    let sizes = [
        ("kernel_shape", Attribute::sizes(&[window.side; 2])),
        ("strides", Attribute::sizes(&[window.stride; 2])),
        ("pads", Attribute::sizes(&[window.padding; 4])),
    ];
    places.transpose(&[0, 3, 1, 2]).apply(operator, weights, &sizes).transpose(&[0, 2, 3, 1])
}

fn tokens<'g>(places: Value<'g>, Positions { class_token, places: learned }: &Positions) -> Value<'g> {
    let (graph, channels) = (places.graph, class_token.0.len() as i64);
    let side = (learned.0.len() as i64 / channels).isqrt();
    let learned = graph.floats(&learned.0).reshape(&[1, side, side, channels]).transpose(&[0, 3, 1, 2]);
    // ONNX's bicubic filter is by default PyTorch's.
    let learned = learned.resize([places.length(2), places.length(1)], &[("mode", Text("cubic"))]);
    let tokens = (places + learned.transpose(&[0, 2, 3, 1])).reshape(&[0, -1, channels]);
    Value::concat(&[tokens.slice(1, 0..1) * 0.0 + graph.floats(&class_token.0), tokens], 1)
}

fn attention(tokens: Value, heads: usize, width: usize) -> Value {
    let parts = tokens.reshape(&[0, 0, 3, heads as i64, width as i64]).transpose(&[2, 0, 3, 1, 4]);
    let [queries, keys, values] = [0, 1, 2].map(|part| parts.at(0, part));
    let shares = (queries / (width as f32).sqrt()).dot(keys.transpose(&[0, 1, 3, 2])).unary("Softmax");
    shares.dot(values).transpose(&[0, 2, 1, 3]).reshape(&[0, 0, -1])
}

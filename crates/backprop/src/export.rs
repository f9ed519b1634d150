//! Trained layers as nodes of a graph.

use ocellus_core::Value;
use ocellus_core::graph::Attribute::{self, Int};

use crate::layer::{EPSILON, Layer};
use crate::weights::Weights;

/// See [`forward`](crate::forward). The input is by picture, row, column and channel.
pub fn export<'g>(layers: &[Layer], weights: &Weights, input: Value<'g>, mut channels: usize) -> Value<'g> {
    let graph = input.graph;
    let planar = |places: Value<'g>, operator, inputs: &[Value<'g>], attributes: &[_]| {
        places.transpose(&[0, 3, 1, 2]).apply(operator, inputs, attributes).transpose(&[0, 2, 3, 1])
    };
    layers.iter().fold(input, |input, layer| match layer {
        Layer::Linear(block) => {
            let (matrix, bias) = weights.of(*block);
            channels = bias.len();
            input.dot(graph.floats(matrix).reshape(&[channels as i64, -1]).transpose(&[1, 0]))
                + graph.floats(bias)
        }
        Layer::Depthwise { block, side } => {
            let (kernels, bias) = weights.of(*block);
            let kernels =
                graph.floats(kernels).reshape(&[1, *side as i64, *side as i64, -1]).transpose(&[3, 0, 1, 2]);
            let attributes = [("group", Int(channels as i64)), ("pads", Attribute::sizes(&[side / 2; 4]))];
            planar(input, "Conv", &[kernels, graph.floats(bias)], &attributes)
        }
        Layer::Normalize => input.normalize(channels, EPSILON),
        Layer::Gelu => input.gelu(),
        Layer::DepthToSpace => {
            channels /= 4;
            planar(input, "DepthToSpace", &[], &[("blocksize", Int(2))])
        }
        Layer::SpaceToDepth => {
            channels *= 4;
            planar(input, "SpaceToDepth", &[], &[("blocksize", Int(2))])
        }
        Layer::Residual(layers) => input + export(layers, weights, input, channels),
    })
}

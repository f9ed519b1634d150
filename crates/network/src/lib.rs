//! Neural networks: layers, the networks that are written over them, and their running on a CPU.
//!
//! A network is data. `dinov2` and `resnet` list their layers (`layer`) with the published weights. `fold` merges layers
//! and rounds their weights, `run` computes them, `export` writes them as a graph, and a model file holds the same list.

mod attention;
mod dinov2;
mod export;
mod export_tiles;
mod fold;
mod layer;
mod linear;
mod map;
mod network;
mod positions;
mod resnet;
mod run;
#[cfg(test)]
mod tests;
mod tiles;
mod weights;
mod window;

pub use dinov2::{Transformer, dinov2};
pub use export::ExportedMap;
pub use layer::{Affine, Layer, Residual};
pub use linear::{Linear, Precision};
pub use map::FeatureMap;
pub use network::{Description, Network, Request, Tokens};
pub use positions::Positions;
pub use resnet::resnet;
pub use tiles::{Tile, tiles};
pub use weights::Weights;
pub use window::Window;

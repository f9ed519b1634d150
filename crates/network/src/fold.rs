//! From the layers as published to fewer that give the same.

use crate::layer::{Affine, Layer};

/// Merges each [`Affine`] into a linear layer beside it.
pub fn fold(layers: &mut Vec<Layer>) {
    let mut folded = Vec::new();
    for layer in layers.drain(..) {
        let merged = match (folded.last(), &layer) {
            (Some(Layer::Linear(linear)), Layer::Affine(Affine { scale, shift })) => {
                linear.scaled(&scale.0, &shift.0)
            }
            (Some(Layer::Affine(Affine { scale, shift })), Layer::Linear(linear)) => {
                linear.on_scaled(&scale.0, &shift.0)
            }
            _ => None,
        };
        folded.truncate(folded.len() - usize::from(merged.is_some()));
        folded.push(merged.map_or(layer, Layer::Linear));
    }
    *layers = folded;
}

//! A vision transformer's class token and position embeddings.

use std::ops::Range;

use ndarray::Array2;
use ocellus_artifact::{Floats, stored};
use ocellus_math::add_combination;

use crate::map::{FeatureMap, rows_mut};

pub struct Positions {
    /// With its position added.
    pub class_token: Floats,
    /// A row for each place of the square that they were learned for. They are resampled to a picture's shape.
    pub places: Floats,
}
stored! { Positions { class_token: Floats, places: Floats } }

impl Positions {
    /// If the places are a square of such rows.
    pub(crate) fn channels(&self) -> Option<usize> {
        let channels = self.class_token.0.len();
        let side = self.places.0.len().checked_div(channels)?.isqrt();
        (side > 0 && side * side * channels == self.places.0.len()).then_some(channels)
    }

    /// These rows of the output.
    pub(crate) fn tokens(&self, input: &FeatureMap, tokens: Range<usize>) -> Array2<f32> {
        let channels = input.channels();
        let side = (self.places.0.len() / channels).isqrt();
        let mut rows = Array2::zeros((tokens.len(), channels));
        let mut inputs = input.rows_from(tokens.start.saturating_sub(1));
        for (token, row) in tokens.zip(rows_mut(&mut rows)) {
            let Some(place) = token.checked_sub(1) else {
                row.copy_from_slice(&self.class_token.0);
                continue;
            };
            row.copy_from_slice(inputs.next().expect("a place for each token"));
            let (down, across) = (
                bicubic(place / input.width, input.height, side),
                bicubic(place % input.width, input.width, side),
            );
            let (factors, learned): (Vec<_>, Vec<_>) = itertools::iproduct!(down, across)
                .map(|((y, a), (x, b))| (a * b, &self.places.0[(y * side + x) * channels..][..channels]))
                .unzip();
            add_combination(row, &factors, &learned);
        }
        rows
    }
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

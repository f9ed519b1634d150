//! The layers that turn a backbone's maps into a box and scores for each cell, which is a quarter of a patch.

use ocellus_artifact::{Floats, stored};
use ocellus_backprop::{Grid, Layer, Parameters};
use ocellus_core::Generator;

/// A cell's outputs: its distances to the left, top, right and bottom edge, the logarithm of each one's expected
/// error, and then a logit for each label.
pub const EDGES: usize = 4;
pub const FIRST_LOGIT: usize = 2 * EDGES;

// Model files hold only the weights, so a change to the layers is a new version of their part.
const PATCH_CHANNELS: usize = 128;
const PATCH_BLOCKS: usize = 5;
const CELL_CHANNELS: usize = 64;
const WINDOW: usize = 5;

pub struct Head {
    pub parameters: Parameters,
    pub layers: Vec<Layer>,
}

/// What brings each of the backbone's channels to a mean of 0 and a variance of 1.
#[derive(Clone)]
pub struct Standard {
    pub means: Floats,
    pub factors: Floats,
}
stored! { Standard { means: Floats, factors: Floats } }

impl Head {
    pub fn new(features: usize, labels: usize) -> Self {
        let mut it = Parameters::default();
        let mut layers = vec![it.linear(features, PATCH_CHANNELS, 1.0)];
        layers.extend((0..PATCH_BLOCKS).map(|_| it.block(PATCH_CHANNELS, WINDOW)));
        layers.extend([
            Layer::Normalize,
            it.linear(PATCH_CHANNELS, 4 * CELL_CHANNELS, 1.0),
            Layer::DepthToSpace,
        ]);
        layers.extend([
            it.block(CELL_CHANNELS, WINDOW),
            Layer::Normalize,
            it.output(CELL_CHANNELS, FIRST_LOGIT + labels),
        ]);
        Self { parameters: it, layers }
    }

    /// Weights with which every cell has a small box, and thinks an object unlikely.
    pub fn initial(&self, random: &mut Generator) -> Vec<f32> {
        let mut values = self.parameters.initial(random);
        let bias = &mut values[self.parameters.last_bias()];
        bias.fill(-4.0);
        bias[..FIRST_LOGIT].copy_from_slice([[1.5; EDGES], [-1.0; EDGES]].as_flattened());
        values
    }
}

impl Standard {
    pub fn apply(&self, mut maps: Grid) -> Grid {
        for place in maps.places_mut() {
            let terms = place.iter_mut().zip(&self.means.0).zip(&self.factors.0);
            terms.for_each(|((value, mean), factor)| *value = (*value - mean) * factor);
        }
        maps
    }
}

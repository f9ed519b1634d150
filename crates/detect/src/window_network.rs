//! A small convolutional network that has a say on the best windows. It errs in other places than features do that
//! were designed by hand.

use ocellus_artifact::{Floats, pack, unpack};
use ocellus_backprop::{Grid, Layer, Parameters, forward};
use ocellus_core::{Part, Picture, Prepare, Result};
use ocellus_picture::{Window, prepare};
use rayon::prelude::*;

use crate::frame::Frame;
use crate::scene::Scene;

/// In pixels.
const SIDE: usize = 32;
/// The first layer reads squares of this side, at every second pixel.
const SQUARE: usize = 4;

pub struct WindowNetwork {
    pub parameters: Parameters,
    pub layers: Vec<Layer>,
    pub weights: Vec<f32>,
    /// What its margins are multiplied by, to be in units of their spread over objects.
    pub factor: f32,
}

impl WindowNetwork {
    pub const PART: &str = "convnet";

    /// Without weights. Model files hold only those, so a change to the layers is a new version of the part.
    pub fn untrained() -> Self {
        let (mut it, mut layers) = (Parameters::default(), Vec::new());
        layers.extend([
            it.linear(SQUARE * SQUARE, 32, 1.0),
            Layer::Gelu,
            it.block(32, 3),
            Layer::SpaceToDepth,
        ]);
        layers.extend([Layer::Normalize, it.linear(128, 64, 1.0), it.block(64, 5), Layer::SpaceToDepth]);
        layers.extend([Layer::Normalize, it.linear(256, 64, 1.0), it.block(64, 5), Layer::SpaceToDepth]);
        layers.extend([
            Layer::Normalize,
            it.linear(256, 32, 1.0),
            Layer::Gelu,
            Layer::SpaceToDepth,
            it.output(128, 1),
        ]);
        Self { parameters: it, layers, weights: Vec::new(), factor: 1.0 }
    }

    /// The window around the object that `pose` outlines.
    pub fn patch(scene: &Scene, frame: Frame, pose: Window) -> Picture {
        scene.cut(Window { rect: frame.window(pose.rect), ..pose }, [SIDE; 2])
    }

    /// A patch in grey and at a fixed contrast, as the squares that the first layer reads.
    pub fn input(patch: Picture) -> Grid {
        let mut pixels = prepare(patch, &[Prepare::Gray]).floats().into_owned();
        ocellus_math::normalize(&mut pixels, 1e-3);
        let line = |place: usize, step: usize| (2 * place + step).saturating_sub(1).min(SIDE - 1);
        let squares = itertools::iproduct!(0..SIDE / 2, 0..SIDE / 2).map(|(y, x)| {
            std::array::from_fn::<_, { SQUARE * SQUARE }, _>(|at| {
                pixels[line(y, at / SQUARE) * SIDE + line(x, at % SQUARE)]
            })
        });
        Grid::new(SIDE / 2, SIDE / 2, squares.collect::<Vec<_>>().into_flattened())
    }

    /// The log-odds that each patch shows the object, times the factor.
    pub fn margins(&self, patches: Vec<Picture>) -> Vec<f32> {
        let weights = self.parameters.with(&self.weights, false);
        patches
            .into_par_iter()
            .map(|patch| self.factor * forward(&self.layers, &weights, Self::input(patch), None).values()[0])
            .collect()
    }

    pub fn save(&self) -> Part {
        pack(Self::PART, 1, &(Floats(self.weights.clone()), self.factor))
    }

    pub fn load(part: &Part) -> Result<Self> {
        let ((Floats(weights), factor), network) = (unpack(part, 1)?, Self::untrained());
        (weights.len() == network.parameters.count()).ok_or_else(|| part.damaged())?;
        Ok(Self { weights, factor, ..network })
    }
}

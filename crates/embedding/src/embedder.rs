//! A network that is ready for pictures of one shape, and its form in a model file.

use ocellus_artifact::stored;
use ocellus_core::{Digest, Extractor, NetworkError, Part, Picture, PictureError, Result, Shape};

use crate::card::{Architecture, Card};
use crate::dinov2::Dinov2;
use crate::grid::Grid;
use crate::layers::Rows;
use crate::network::Network;
use crate::params::LONGEST_SIDE;
use crate::resnet::ResNet;
use crate::weights::Weights;

pub const NAME: &str = "embedding";
const VERSION: u32 = 1;
const WEIGHTS_PART: &str = "safetensors";

pub struct Embedder {
    header: Header,
    network: Box<dyn Network>,
    /// As published. The network's own copy is packed for this processor, and so cannot be saved.
    weights: Vec<u8>,
}

pub struct Header {
    pub weights_hash: Digest,
    pub card: Card,
    pub shape: Shape,
}
stored! { Header { weights_hash: Digest, card: Card, shape: Shape } }

impl Embedder {
    pub fn new(header: Header, weights: Vec<u8>) -> Result<Self> {
        let shape = header.shape;
        let fits = [shape.width, shape.height].iter().all(|side| (1..=LONGEST_SIDE as usize).contains(side));
        fits.ok_or(NetworkError::LargeInput { shape, most: LONGEST_SIDE })?;
        let tensors = Weights::parse(&weights)?;
        let network: Box<dyn Network> = match header.card.architecture {
            Architecture::Dinov2(config) => Box::new(Dinov2::load(&tensors, config, shape)?),
            Architecture::ResNet => Box::new(ResNet::load(&tensors)?),
        };
        Ok(Self { header, network, weights })
    }

    pub fn load(part: &Part) -> Result<Self> {
        let header = ocellus_artifact::unpack(part, VERSION)?;
        Self::new(header, part.child(0)?.bytes.clone())
    }

    /// A grey picture's one channel serves for all three.
    fn normalised(&self, picture: &Picture) -> Grid {
        let Shape { width, height, channels } = picture.shape;
        let Card { mean, deviation, .. } = self.header.card;
        let colours = |pixel: &[f32]| [0, 1, 2].map(|at| (pixel[at % channels] - mean[at]) / deviation[at]);
        let values: Vec<_> = picture.floats().chunks_exact(channels).map(colours).collect();
        Grid { width, height, places: Rows::from_data([width * height, 3], values.into_flattened()) }
    }
}

impl Extractor for Embedder {
    fn features(&self) -> usize {
        self.network.features()
    }

    fn extract(&self, picture: &Picture, row: &mut [f32]) -> Result<()> {
        (picture.shape == self.header.shape)
            .ok_or(PictureError::WrongShape { found: picture.shape, wanted: self.header.shape })?;
        row.copy_from_slice(&self.network.embed(&self.normalised(picture)));
        row.iter().all(|value| value.is_finite()).ok_or_else(|| NetworkError::NotFinite.into())
    }

    fn save(&self) -> Part {
        let bytes = self.weights.clone();
        let weights = Part { name: WEIGHTS_PART.to_owned(), version: 1, bytes, children: Vec::new() };
        ocellus_artifact::pack(NAME, VERSION, &self.header).with_children([weights])
    }
}

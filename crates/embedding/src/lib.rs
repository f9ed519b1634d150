//! The features step `embedding`: what a pretrained network makes of a picture.
//!
//! This crate finds a network's files (`source`), reads what its publisher says of it (`card`), and pools its
//! output (`embedder`).

mod card;
mod embedder;
mod params;
mod source;
#[cfg(test)]
mod tests;

use ocellus_core::{
    Component, Digest, Extractor, ExtractorKind, Params, Part, Picture, Prepare, Result, Shape,
};
use ocellus_network::Network;
use schemars::{Schema, schema_for};

use crate::card::Card;
use crate::embedder::{Embedder, NAME};
use crate::params::EmbeddingParams;

pub use crate::source::Fetch;

/// A pretrained network from Hugging Face or from a folder: DINOv2, or one of timm's ResNets.
pub struct Embedding {
    /// Without one, networks come only from folders and model files.
    pub fetch: Option<Fetch>,
}

impl Embedding {
    /// The network that the step's `settings` name, with the hash of its published weights.
    pub fn open(&self, settings: &Params) -> Result<(Network, Digest)> {
        let params = EmbeddingParams::checked(settings)?;
        let source = params.source(self.fetch)?;
        let (card, hash) = (Card::read(&source)?, source.weights_hash(params.wanted_hash())?);
        Ok((card.network(&source.weights()?, params.precision).map_err(|error| error.at(&source))?, hash))
    }
}

impl Component for Embedding {
    fn name(&self) -> &'static str {
        NAME
    }

    fn version(&self) -> u32 {
        2
    }

    fn schema(&self) -> Schema {
        schema_for!(EmbeddingParams)
    }

    fn check(&self, settings: &Params) -> Result<()> {
        EmbeddingParams::checked(settings)?.source(self.fetch).map(drop)
    }

    fn main_setting(&self) -> Option<&'static str> {
        Some("model")
    }

    fn inputs(&self, settings: &Params) -> Result<Option<Digest>> {
        let params = EmbeddingParams::checked(settings)?;
        let source = params.source(self.fetch)?;
        Ok(Some(Digest::of_value(&(Card::read(&source)?, source.weights_hash(params.wanted_hash())?))))
    }
}

impl ExtractorKind for Embedding {
    fn build(&self, settings: &Params, shape: Shape, _: &[&Picture], _: u64) -> Result<Box<dyn Extractor>> {
        let (params, (network, hash)) = (EmbeddingParams::checked(settings)?, self.open(settings)?);
        Ok(Box::new(Embedder::new(network, hash, shape, params.blocks, params.means)?))
    }

    fn load(&self, part: &Part) -> Result<Box<dyn Extractor>> {
        Ok(Box::new(Embedder::load(part)?))
    }

    fn network(&self, settings: &Params) -> Result<Option<Part>> {
        Ok(Some(self.open(settings)?.0.save()))
    }

    fn preparation(&self, settings: &Params) -> Result<Option<Vec<Prepare>>> {
        let params = EmbeddingParams::checked(settings)?;
        Card::read(&params.source(self.fetch)?)?.preparation(params.size).map(Some)
    }
}

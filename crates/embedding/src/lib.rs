//! The features step `embedding`: what a pretrained network makes of a picture.
//!
//! The arithmetic is rten's. This crate finds a network's files (`source`), reads what its publisher says of it
//! (`card`), and wires its layers (`dinov2`, `resnet`).

mod card;
mod dinov2;
mod embedder;
mod grid;

mod layers;
mod network;
mod params;
mod resnet;
mod source;
#[cfg(test)]
mod tests;
mod weights;

use ocellus_core::{
    Component, Digest, Extractor, ExtractorKind, Params, Part, Picture, Prepare, Result, Shape,
};
use schemars::{Schema, schema_for};

use crate::card::Card;
use crate::embedder::{Embedder, Header, NAME};
use crate::params::EmbeddingParams;

pub use crate::source::Fetch;

/// A pretrained network from Hugging Face or from a folder: DINOv2, or one of timm's ResNets.
pub struct Embedding {
    /// Without one, networks come only from folders and model files.
    pub fetch: Option<Fetch>,
}

impl Component for Embedding {
    fn name(&self) -> &'static str {
        NAME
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
        let source = EmbeddingParams::checked(settings)?.source(self.fetch)?;
        Ok(Some(Digest::of_value(&(Card::read(&source)?, source.weights_hash()?))))
    }
}

impl ExtractorKind for Embedding {
    fn build(&self, settings: &Params, shape: Shape, _: &[&Picture], _: u64) -> Result<Box<dyn Extractor>> {
        let source = EmbeddingParams::checked(settings)?.source(self.fetch)?;
        let header = Header { card: Card::read(&source)?, weights_hash: source.weights_hash()?, shape };
        Ok(Box::new(Embedder::new(header, source.weights()?).map_err(|error| error.at(&source))?))
    }

    fn load(&self, part: &Part) -> Result<Box<dyn Extractor>> {
        Ok(Box::new(Embedder::load(part)?))
    }

    fn preparation(&self, settings: &Params) -> Result<Option<Vec<Prepare>>> {
        let params = EmbeddingParams::checked(settings)?;
        Card::read(&params.source(self.fetch)?)?.preparation(params.size).map(Some)
    }
}

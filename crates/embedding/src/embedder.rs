//! A network that describes pictures of one shape, and its form in a model file.

use ndarray::Array2;
use ocellus_artifact::{node, stored, unpack};
use ocellus_core::{
    Digest, Error, Extractor, NetworkError, Part, Picture, PictureError, Result, Shape, Value,
};
use ocellus_network::{FeatureMap, Network, Precision, Request, Tokens};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::card::Card;
use crate::params::LONGEST_SIDE;

pub const NAME: &str = "embedding";
const VERSION: u32 = 2;

pub struct Embedder {
    network: Network,
    header: Header,
}

#[derive(Serialize, Deserialize)]
struct Header {
    /// Of the published file.
    weights_hash: String,
    shape: Shape,
    /// Counted from 0. The last gives the embedding, and the others their means.
    blocks: Vec<usize>,
}

/// Its child is the published file of weights, which was run in 32 bits.
struct Version1 {
    weights_hash: Digest,
    card: Card,
    shape: Shape,
}
stored! { Version1 { weights_hash: Digest, card: Card, shape: Shape } }

impl Embedder {
    pub fn new(
        network: Network,
        weights_hash: Digest,
        shape: Shape,
        blocks: Option<usize>,
        means: usize,
    ) -> Result<Self> {
        let depth = blocks.unwrap_or(network.blocks());
        Error::require(
            (1..=network.blocks()).contains(&depth),
            "blocks",
            &format!("from 1 to {} for this network", network.blocks()),
        )?;
        let levels = depth.min(means.saturating_add(1));
        let blocks = (1..=levels).map(|level| level * depth / levels - 1).collect();
        Self::checked(network, Header { weights_hash: weights_hash.to_string(), shape, blocks })
    }

    fn checked(network: Network, header: Header) -> Result<Self> {
        let shape = header.shape;
        (shape.width.max(shape.height) <= LONGEST_SIDE as usize)
            .ok_or(NetworkError::LargeInput { shape, most: LONGEST_SIDE })?;
        network.admit(shape)?;
        Ok(Self { network, header })
    }

    pub fn load(part: &Part) -> Result<Self> {
        if part.version == 1 {
            let Version1 { weights_hash, card, shape } = unpack(part, 1)?;
            return Self::new(
                card.network(&part.child(0)?.bytes, Precision::Float32)?,
                weights_hash,
                shape,
                None,
                0,
            );
        }
        let text: String = unpack(part, VERSION)?;
        let header: Header = serde_json::from_str(&text).map_err(|_| part.damaged())?;
        let (network, blocks) = (Network::load(part.child(0)?)?, &header.blocks);
        let exist =
            blocks.is_sorted_by(|a, b| a < b) && blocks.last().is_some_and(|&last| last < network.blocks());
        exist.ok_or_else(|| part.damaged())?;
        Self::checked(network, header)
    }

    fn embed(&self, picture: &Picture, threads: usize) -> Result<Vec<f32>> {
        let Header { shape, ref blocks, .. } = self.header;
        (picture.shape == shape).ok_or(PictureError::WrongShape { found: picture.shape, wanted: shape })?;
        let maps = self.network.maps(picture, Request { blocks, tokens: Tokens::Class, threads })?;
        let (last, earlier) = maps.split_last().expect("a map for each block");
        let mut row = last.class_token().map_or_else(|| last.mean(), <[_]>::to_vec);
        row.extend(earlier.iter().flat_map(FeatureMap::mean));
        Ok(row)
    }
}

impl Extractor for Embedder {
    fn features(&self) -> usize {
        self.header.blocks.iter().map(|&block| self.network.channels(block)).sum()
    }

    fn extract(&self, picture: &Picture, row: &mut [f32]) -> Result<()> {
        self.embed(picture, 1).map(|embedding| row.copy_from_slice(&embedding))
    }

    /// With fewer pictures than threads, each picture is shared out.
    fn extract_all(&self, pictures: &[&Picture]) -> Result<Array2<f32>> {
        let threads = rayon::current_num_threads().div_ceil(pictures.len().max(1));
        let rows = pictures.par_iter().with_max_len(1).map(|picture| self.embed(picture, threads));
        let values = rows.collect::<Result<Vec<_>>>()?.concat();
        Ok(Array2::from_shape_vec((pictures.len(), self.features()), values).expect("a row for each picture"))
    }

    fn export<'g>(&self, pictures: Value<'g>) -> Result<Value<'g>> {
        let maps = self.network.export(pictures, &self.header.blocks)?;
        let (last, earlier) = maps.split_last().expect("a map for each block");
        let mut parts = vec![last.class_token().unwrap_or_else(|| last.mean())];
        parts.extend(earlier.iter().map(|map| map.mean()));
        Ok(Value::concat(&parts, 1))
    }

    fn save(&self) -> Part {
        Part { version: VERSION, ..node(NAME, &self.header, [self.network.save()]) }
    }
}

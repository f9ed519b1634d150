//! The settings of the step.

use ocellus_core::{Digest, Error, Params, Result};
use ocellus_network::Precision;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::source::{Fetch, Source};

/// In pixels. Attention's time grows with the fourth power of a picture's side.
pub const LONGEST_SIDE: u32 = 1036;

/// What a pretrained network makes of the picture.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct EmbeddingParams {
    /// A name on Hugging Face, such as `facebook/dinov2-small`, or a folder that holds such a model's files.
    pub model: String,
    /// The side in pixels of the square that the network sees; by default its publisher's. Time grows with its square.
    pub size: Option<u32>,
    /// The branch, tag or commit on Hugging Face.
    #[serde(default = "main_branch")]
    pub revision: String,
    /// The BLAKE3 hash that the weights must have.
    pub hash: Option<String>,
    /// Run only so many of the network's blocks; by default all.
    pub blocks: Option<usize>,
    /// After the embedding, add the mean over all places of so many evenly spaced earlier blocks. They describe texture.
    #[serde(default)]
    pub means: usize,
    /// Of the weights and the products.
    #[serde(default)]
    pub precision: Precision,
}

fn main_branch() -> String {
    "main".to_owned()
}

impl EmbeddingParams {
    pub fn checked(settings: &Params) -> Result<Self> {
        let params: Self = settings.parse()?;
        let fits = params.size.is_none_or(|size| (16..=LONGEST_SIDE).contains(&size));
        Error::require(fits, "size", &format!("from 16 to {LONGEST_SIDE}"))?;
        let is_hash = params.hash.as_deref().is_none_or(|hash| Digest::from_hex(hash).is_some());
        Error::require(is_hash, "hash", "64 hexadecimal digits")?;

        Ok(params)
    }

    pub fn source(&self, fetch: Option<Fetch>) -> Result<Source> {
        Source::new(&self.model, &self.revision, fetch)
    }

    pub fn wanted_hash(&self) -> Option<Digest> {
        Digest::from_hex(self.hash.as_deref()?)
    }
}

//! What a model file is made of.

use serde::{Deserialize, Serialize};

/// A node of a saved model: a registry name, the version of its encoding, its bytes and its parts.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Part {
    pub name: String,
    pub version: u32,
    #[serde(with = "serde_bytes")]
    pub bytes: Vec<u8>,
    pub children: Vec<Part>,
}

impl Part {
    #[must_use]
    pub fn with_children(self, children: impl IntoIterator<Item = Part>) -> Self {
        Self { children: children.into_iter().collect(), ..self }
    }
}

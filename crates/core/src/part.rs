//! What a model file is made of.

use std::cell::Cell;

use serde::{Deserialize, Deserializer, Serialize};

use crate::{Error, FileError};

const MOST_DEPTH: usize = 64;

/// A node of a saved model: a registry name, the version of its encoding, its bytes and its parts.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Part {
    pub name: String,
    pub version: u32,
    #[serde(with = "serde_bytes")]
    pub bytes: Vec<u8>,
    #[serde(deserialize_with = "nested")]
    pub children: Vec<Part>,
}

impl Part {
    /// An error if the part has no such child.
    pub fn child(&self, index: usize) -> Result<&Part, Error> {
        self.children.get(index).ok_or_else(|| self.damaged())
    }

    /// The error for a part whose content makes no sense.
    pub fn damaged(&self) -> Error {
        FileError::DamagedPart { part: self.name.clone() }.into()
    }

    #[must_use]
    pub fn with_children(self, children: impl IntoIterator<Item = Part>) -> Self {
        Self { children: children.into_iter().collect(), ..self }
    }
}

/// Refuses a tree that is deep enough to overflow the stack.
fn nested<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<Part>, D::Error> {
    thread_local!(static DEPTH: Cell<usize> = const { Cell::new(0) });
    let depth = DEPTH.get();
    if depth == MOST_DEPTH {
        return Err(serde::de::Error::custom(format!("parts are nested more than {MOST_DEPTH} deep")));
    }
    DEPTH.set(depth + 1);
    let children = Vec::deserialize(deserializer);
    DEPTH.set(depth);
    children
}

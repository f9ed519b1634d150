//! Values to bytes and back: the workspace's only use of bincode.

use bincode::config::{Configuration, Fixint, Limit, LittleEndian};
use ocellus_core::{FileError, Result};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// No body may be larger, nor claim to be.
const MOST_BYTES: usize = u32::MAX as usize;

const CONFIG: Configuration<LittleEndian, Fixint, Limit<MOST_BYTES>> =
    bincode::config::standard().with_fixed_int_encoding().with_limit();

pub(crate) fn encode(value: &impl Serialize, bytes: &mut Vec<u8>) {
    bincode::serde::encode_into_std_write(value, bytes, CONFIG).expect("artifact types have known lengths");
}

pub(crate) fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Result<T> {
    match bincode::serde::borrow_decode_from_slice(bytes, CONFIG) {
        Ok((value, used)) if used == bytes.len() => Ok(value),
        Ok(_) => Err(FileError::Damaged { how: "it is longer than its kind allows" }.into()),
        Err(error) => Err(FileError::Undecodable { detail: error.to_string() }.into()),
    }
}

/// Many `f32` that are stored in one copy, where serde would visit each. The bytes are little-endian.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Floats(pub Vec<f32>);

impl Serialize for Floats {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let words: Vec<[u8; 4]> = self.0.iter().map(|value| value.to_le_bytes()).collect();
        serializer.serialize_bytes(words.as_flattened())
    }
}

impl<'de> Deserialize<'de> for Floats {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let (words, _) = <&[u8]>::deserialize(deserializer)?.as_chunks();
        Ok(Self(words.iter().map(|&word| f32::from_le_bytes(word)).collect()))
    }
}

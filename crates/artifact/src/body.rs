//! Values to bytes and back: the workspace's only use of bincode.

use bincode::config::{Configuration, Fixint, Limit, LittleEndian};
use ocellus_core::{Error, Part, Result};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// No body may be larger, nor claim to be.
const MOST_BYTES: usize = (1 << 32) - 1;

const CONFIG: Configuration<LittleEndian, Fixint, Limit<MOST_BYTES>> =
    bincode::config::standard().with_fixed_int_encoding().with_limit();

/// A part of a model file that holds `value`.
pub fn pack(name: &str, version: u32, value: &impl Serialize) -> Part {
    let mut bytes = Vec::new();
    encode(value, &mut bytes);
    Part { name: name.to_owned(), version, bytes, children: Vec::new() }
}

/// The value in a part that [`pack`] made with this `version`.
pub fn unpack<T: DeserializeOwned>(part: &Part, version: u32) -> Result<T> {
    if part.version != version {
        let Part { name, version: found, .. } = part;
        return Err(Error::new(format!(
            "the part `{name}` has version {found}, and this build reads {version}"
        ))
        .remedy("upgrade Ocellus to the release that wrote the file"));
    }
    decode(&part.bytes).map_err(|error| error.at(format!("the part `{}`", part.name)))
}

pub(crate) fn encode(value: &impl Serialize, bytes: &mut Vec<u8>) {
    bincode::serde::encode_into_std_write(value, bytes, CONFIG).expect("artifact types have known lengths");
}

pub(crate) fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Result<T> {
    match bincode::serde::borrow_decode_from_slice(bytes, CONFIG) {
        Ok((value, used)) if used == bytes.len() => Ok(value),
        Ok(_) => Err(Error::new("the content is longer than its kind allows")),
        Err(error) => Err(Error::new(format!("the content cannot be decoded ({error})"))),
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

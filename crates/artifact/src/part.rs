//! The parts of a model file: how a value is laid out in one, and how an earlier version becomes today's.

use ocellus_core::{At, FileError, Part, Result};
use serde::de::DeserializeOwned;
use serde::{Deserializer, Serialize, Serializer};

use crate::body::{decode, encode};

/// A part that holds `value`.
pub fn pack(name: &str, version: u32, value: &impl Serialize) -> Part {
    let mut bytes = Vec::new();
    encode(value, &mut bytes);
    Part { name: name.to_owned(), version, bytes, children: Vec::new() }
}

/// The value in a part that [`pack`] made with this `version`.
pub fn unpack<T: DeserializeOwned>(part: &Part, version: u32) -> Result<T> {
    let other =
        || FileError::OtherPartVersion { part: part.name.clone(), found: part.version, known: version };
    (part.version == version).ok_or_else(other)?;
    decode(&part.bytes).at(format_args!("the part `{}`", part.name))
}

/// Turns a part of one version into one of the next.
pub type Migration = fn(&Part) -> Result<Part>;

/// The value in a part of any version. The first migration reads version 1, and the last gives today's.
pub fn unpack_any<T: DeserializeOwned>(part: &Part, migrations: &[Migration]) -> Result<T> {
    match migrations.get((part.version as usize).wrapping_sub(1)) {
        Some(migrate) => unpack_any(&migrate(part)?, migrations),
        None => unpack(part, migrations.len() as u32 + 1),
    }
}

/// A part that gives the tree its structure. Its settings are JSON.
pub fn node(name: &str, settings: &impl Serialize, children: impl IntoIterator<Item = Part>) -> Part {
    pack(name, 1, &serde_json::json!(settings).to_string()).with_children(children)
}

/// Reads back the settings of a [`node`].
pub fn settings<T: DeserializeOwned>(part: &Part) -> Result<T> {
    serde_json::from_str(&unpack::<String>(part, 1)?).at(format_args!("the part `{}`", part.name))
}

/// Loads a part's children from the one at `start` on; an error if there is none.
pub fn load_children<T>(part: &Part, start: usize, load: impl Fn(&Part) -> Result<T>) -> Result<Vec<T>> {
    part.child(start)?;
    part.children[start..].iter().map(load).collect()
}

/// A working struct whose layout in files is declared with [`stored!`](crate::stored).
pub trait Stored: Sized {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error>;

    fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error>;
}

/// Declares the stored struct of a working one: the fields that files hold, in their order. A change to the working
/// struct then leaves the format alone or fails to compile. A change here takes a new version and a [`Migration`].
///
/// The working struct gets serde's traits too, unless it is marked `only`, as one with its own form in a pipeline
/// file is. A field of such a type takes `#[serde(with = "Stored")]`.
#[macro_export]
macro_rules! stored {
    (only $working:ident $fields:tt) => {
        const _: () = {
            use $crate::Stored;
            type Working = $working;
            #[derive(serde::Serialize, serde::Deserialize)]
            #[serde(remote = "Working")]
            struct Layout $fields
            impl Stored for Working {
                fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                    Layout::serialize(self, serializer)
                }
                fn deserialize<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                    Layout::deserialize(deserializer)
                }
            }
        };
    };
    ($($working:ident $fields:tt)*) => {$(
        $crate::stored!(only $working $fields);
        impl serde::Serialize for $working {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                $crate::Stored::serialize(self, serializer)
            }
        }
        impl<'de> serde::Deserialize<'de> for $working {
            fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                $crate::Stored::deserialize(deserializer)
            }
        }
    )*};
}

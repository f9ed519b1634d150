//! A setting that is one value, or a list of values to search.

use std::fmt;
use std::marker::PhantomData;

use ocellus_core::{Result, SettingError};
use schemars::JsonSchema;
use serde::de::value::{MapAccessDeserializer, SeqAccessDeserializer, StrDeserializer};
use serde::de::{self, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize};

#[derive(Clone, Serialize, JsonSchema)]
#[serde(untagged)]
pub enum OneOrMany<T> {
    One(T),
    Many(Vec<T>),
}

impl<T> OneOrMany<T> {
    /// The values, if there are some and each passes `check`.
    pub(crate) fn checked(&self, check: impl Fn(&T) -> Result<()>) -> Result<&[T]> {
        match self {
            Self::One(one) => check(one).map(|()| std::slice::from_ref(one)),
            Self::Many(many) if many.is_empty() => Err(SettingError::EmptyList.into()),
            Self::Many(many) => (0..)
                .zip(many)
                .try_for_each(|(at, it)| check(it).map_err(|error| error.under(at)))
                .map(|()| &many[..]),
        }
    }
}

// Serde's own untagged enums lose the cause of an error and the keys that lead to it.
impl<'de, T: Deserialize<'de>> Deserialize<'de> for OneOrMany<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Either(PhantomData))
    }
}

struct Either<T>(PhantomData<T>);

impl<'de, T: Deserialize<'de>> Visitor<'de> for Either<T> {
    type Value = OneOrMany<T>;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a name, a table, or a list of them")
    }

    fn visit_str<E: de::Error>(self, name: &str) -> Result<Self::Value, E> {
        T::deserialize(StrDeserializer::new(name)).map(OneOrMany::One)
    }

    fn visit_map<A: MapAccess<'de>>(self, table: A) -> Result<Self::Value, A::Error> {
        T::deserialize(MapAccessDeserializer::new(table)).map(OneOrMany::One)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, list: A) -> Result<Self::Value, A::Error> {
        Vec::deserialize(SeqAccessDeserializer::new(list)).map(OneOrMany::Many)
    }
}

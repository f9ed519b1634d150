//! Settings as a pipeline file gives them, and their checking.

use std::fmt;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::{Map, Value};

use crate::{Error, Result, SettingError};

/// Named settings in the file's order: one candidate's parameters, or one feature step's.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Params(pub Map<String, Value>);

/// Builds [`Params`]: `params! { "kernel": "rbf", "c": 1.0 }`.
#[macro_export]
macro_rules! params {
    ($($key:literal: $value:expr),* $(,)?) => { $crate::Params::default()$(.with($key, $value))* };
}

impl Params {
    /// The settings as a typed struct, which should deny unknown fields.
    pub fn parse<T: DeserializeOwned>(&self) -> Result<T> {
        parse_value(&Value::Object(self.0.clone()))
    }

    #[must_use]
    pub fn with(mut self, key: &str, value: impl Into<Value>) -> Self {
        self.0.insert(key.to_owned(), value.into());
        self
    }

    /// Positions of the candidates that differ in nothing but `shared`, in order of first appearance.
    pub fn group_ignoring(candidates: &[Self], shared: &[&str]) -> Vec<Vec<usize>> {
        let mut groups = indexmap::IndexMap::<String, Vec<usize>>::new();
        for (index, candidate) in candidates.iter().enumerate() {
            let mut rest = candidate.clone();
            rest.0.retain(|key, _| !shared.contains(&key.as_str()));
            rest.0.sort_keys();
            groups.entry(rest.to_string()).or_default().push(index);
        }
        groups.into_values().collect()
    }
}

/// Reads settings into a type; an error knows the keys that lead to it and suggests the nearest name.
pub fn parse_value<T: DeserializeOwned>(value: &Value) -> Result<T> {
    serde_path_to_error::deserialize(value).map_err(|failure| {
        let mut error = Error::from(SettingError::Malformed { detail: failure.inner().to_string() });
        error.setting =
            failure.path().iter().map(|key| key.to_string().trim_matches(['[', ']']).to_owned()).collect();
        error
    })
}

impl fmt::Display for Params {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&serde_json::to_string(&self.0).map_err(|_| fmt::Error)?)
    }
}

// An artifact's body does not describe itself, so there the settings travel as JSON text.
impl Serialize for Params {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if serializer.is_human_readable() {
            self.0.serialize(serializer)
        } else {
            serializer.collect_str(self)
        }
    }
}

impl<'de> Deserialize<'de> for Params {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        if deserializer.is_human_readable() {
            Map::deserialize(deserializer).map(Self)
        } else {
            serde_json::from_str(&String::deserialize(deserializer)?)
                .map(Self)
                .map_err(serde::de::Error::custom)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[derive(Debug, Deserialize)]
    #[serde(deny_unknown_fields)]
    struct Settings {
        gamma: f64,
    }

    #[test]
    fn a_misspelt_setting_gets_the_nearest_name() {
        assert_eq!(params! { "gamma": 2 }.parse::<Settings>().unwrap().gamma, 2.0);
        let error = params! { "gama": 2 }.parse::<Settings>().unwrap_err();
        assert_eq!(error.remedy.as_deref(), Some("did you mean `gamma`?"));
        assert_eq!(error.setting, ["gama"]);
    }

    #[test]
    fn candidates_that_differ_only_in_shared_keys_form_a_group() {
        let grid = [(1, 1), (1, 2), (2, 1), (2, 2)].map(|(c, gamma)| params! { "c": c, "gamma": gamma });
        assert_eq!(Params::group_ignoring(&grid, &["c"]), [[0, 2], [1, 3]]);
    }
}

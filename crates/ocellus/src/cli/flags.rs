//! Flags that several commands share.

use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use ocellus::Grouping;
use serde::de::DeserializeOwned;

#[derive(Args, Clone, Copy)]
pub struct Group {
    /// What splits keep together: pictures that any sign relates, those and every subfolder, only copies, or nothing
    #[arg(long, default_value = "related", value_parser = one_of::<Grouping>(&["related", "folder", "duplicates", "none"]))]
    pub group: Grouping,
}

/// Reads a flag's value as the pipeline file would read the same word.
pub fn one_of<T>(words: &'static [&'static str]) -> impl TypedValueParser<Value = T>
where
    T: DeserializeOwned + Clone + Send + Sync + 'static,
{
    PossibleValuesParser::new(words).try_map(|word| serde_json::from_value(word.into()))
}

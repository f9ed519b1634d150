//! A file that names YOLO's classes: `data.yaml`, which also says where the splits are, or a list such as `classes.txt`.

use std::collections::{BTreeMap, HashMap, HashSet};

use itertools::Itertools;
use ocellus_core::{DataError, Result};
use ocellus_dataset::{Split, names};
use yaml_serde::Value;

const MOST_BYTES: usize = 1 << 20;
const MOST_BRACKETS: usize = 2000;
const MOST_ALIASES: usize = 8;

#[derive(Debug, Default)]
pub struct Settings {
    pub file: String,
    pub names: BTreeMap<usize, String>,
    /// How many numbers follow the box in a row of a pose.
    pub keypoint_values: Option<usize>,
    pub splits: Vec<SplitPath>,
}

/// A folder of pictures, or a text file that lists some.
#[derive(Debug)]
pub struct SplitPath {
    pub split: Split,
    /// Joined to `path`, with forward slashes.
    pub written: String,
    /// Its path in the source.
    pub found: Option<String>,
}

pub fn is_yaml(file: &str) -> bool {
    matches!(names::extension(file).as_str(), "yaml" | "yml")
}

pub fn is_list(file: &str) -> bool {
    let (stem, extension) = (names::stem(file).to_lowercase(), names::extension(file));
    matches!((&*stem, &*extension), ("classes" | "labels", "txt") | (_, "names" | "labels"))
}

impl Settings {
    /// None for YAML that is about something else.
    pub fn parse(file: &str, text: &str) -> Result<Option<Self>> {
        let is_key = |line: &str| {
            let key =
                line.split_once(':').map(|(key, _)| key.trim().trim_matches(['"', '\'', '{']).to_lowercase());
            matches!(key.as_deref(), Some("names" | "nc"))
        };
        let settings = match is_yaml(file) {
            true if text.lines().flat_map(|line| line.split(',')).any(is_key) => from_yaml(text)?,
            true => return Ok(None),
            false => {
                let names = text.lines().map(str::trim).filter(|name| !name.is_empty()).map(String::from);
                Self { names: names.enumerate().collect(), ..Self::default() }
            }
        };
        Ok(Some(Self { file: file.into(), ..settings }))
    }
}

/// The parser is a port of the one that Ultralytics uses, so it takes the same liberties with the standard.
fn from_yaml(text: &str) -> Result<Settings> {
    check_limits(text)?;
    let table: HashMap<String, Value> = yaml_serde::from_str(text)
        .map_err(|error| DataError::Syntax { format: "YAML", detail: error.to_string() })?;
    let entries = table.iter().sorted_by_key(|(key, _)| *key);
    let table: HashMap<_, _> = entries.map(|(key, value)| (key.to_lowercase(), value)).collect();
    let get = |key: &str| table.get(key).copied().unwrap_or(&Value::Null);
    let names = class_names(get("names"))
        .ok_or(DataError::NotShapedAs { what: "`names`", wanted: "a list, or a table by number" })?;
    let keypoint_values = get("kpt_shape")[0].as_u64().zip(get("kpt_shape")[1].as_u64());
    let keypoint_values = keypoint_values.map(|(points, values)| points.saturating_mul(values) as usize);
    let root = scalar(get("path")).unwrap_or_default().replace('\\', "/");
    let mut splits = Vec::new();
    for key in ["train", "val", "valid", "validation", "test"] {
        let paths = get(key).as_sequence().map_or(std::slice::from_ref(get(key)), Vec::as_slice);
        for (path, split) in
            paths.iter().filter_map(scalar).filter(|it| !it.is_empty()).cartesian_product(Split::named(key))
        {
            let path = path.replace('\\', "/");
            let is_whole = root.is_empty() || path.starts_with('/') || path.contains(':');
            splits.push(SplitPath {
                split,
                written: if is_whole { path } else { format!("{root}/{path}") },
                found: None,
            });
        }
    }
    Ok(Settings { names, keypoint_values, splits, ..Settings::default() })
}

/// The parser's time grows with the square of the nested brackets, and it copies whatever an alias stands for.
fn check_limits(text: &str) -> Result<()> {
    let after = |mark: char| {
        let is_part = |letter: char| letter.is_alphanumeric() || "-_".contains(letter);
        text.split(mark)
            .skip(1)
            .filter_map(move |rest| rest.split(|it| !is_part(it)).next())
            .filter(|it| !it.is_empty())
    };
    let anchors: HashSet<_> = after('&').collect();
    let counts = [
        (text.len(), MOST_BYTES, "bytes"),
        (text.matches(['[', '{']).count(), MOST_BRACKETS, "brackets"),
        (after('*').filter(|name| anchors.contains(name)).count(), MOST_ALIASES, "aliases"),
    ];
    let past = counts.into_iter().find(|(count, most, _)| count > most);
    past.map_or(Ok(()), |(_, most, what)| Err(DataError::PastLimit { format: "YAML", most, what }.into()))
}

fn class_names(names: &Value) -> Option<BTreeMap<usize, String>> {
    match names {
        Value::Null => Some(BTreeMap::new()),
        Value::Sequence(names) => {
            names.iter().enumerate().map(|(class, name)| Some((class, scalar(name)?))).collect()
        }
        Value::Mapping(names) => {
            names.iter().map(|(class, name)| Some((scalar(class)?.parse().ok()?, scalar(name)?))).collect()
        }
        _ => None,
    }
}

fn scalar(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text.clone()),
        Value::Number(number) => Some(number.to_string()),
        Value::Bool(truth) => Some(truth.to_string()),
        _ => None,
    }
}

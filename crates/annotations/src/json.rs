//! The JSON that several formats share. Tools write numbers as either numbers or text.

use std::borrow::Cow;

use ocellus_core::{DataError, Result};
use serde::Deserialize;
use serde_json::Value;

use crate::reading::is_yes;

pub fn parse<'a, T: Deserialize<'a>>(text: &'a str) -> Result<T> {
    Ok(serde_json::from_str(text)
        .map_err(|error| DataError::Syntax { format: "JSON", detail: error.to_string() })?)
}

/// Whether one of these keys occurs, which tells a format without parsing, and in a broken file too.
pub fn mentions(text: &str, keys: &[&str]) -> bool {
    keys.iter().any(|key| text.contains(&format!("\"{key}\"")))
}

/// The items of a list, or a lone table as the only one.
pub fn items(value: &Value) -> &[Value] {
    match value {
        Value::Array(items) => items,
        Value::Object(_) => std::slice::from_ref(value),
        _ => &[],
    }
}

/// The values of a table or a list.
pub fn members(value: &Value) -> impl Iterator<Item = &Value> {
    value
        .as_object()
        .into_iter()
        .flat_map(|table| table.values())
        .chain(value.as_array().into_iter().flatten())
}

pub fn plain(value: &Value) -> Cow<'_, str> {
    match value {
        Value::Null => "".into(),
        Value::String(text) => text.into(),
        Value::Number(number) => number.to_string().trim_end_matches(".0").to_owned().into(),
        other => other.to_string().into(),
    }
}

pub fn number(value: &Value) -> Result<f32> {
    let direct = value.as_f64().map(|number| number as f32).filter(|number| number.is_finite());
    direct.map_or_else(|| ocellus_dataset::number(&plain(value)), Ok)
}

pub fn measure(table: &Value, key: &str) -> Result<f32> {
    match &table[key] {
        Value::Null => Err(DataError::MissingField { name: key.into() }.into()),
        value => number(value).map_err(|error| error.at(format_args!("`{key}`"))),
    }
}

pub fn size(table: &Value, [width, height]: [&str; 2]) -> Option<[f32; 2]> {
    Some([measure(table, width).ok()?, measure(table, height).ok()?])
}

pub fn is_set(value: &Value) -> bool {
    is_yes(&plain(value))
}

/// A list of `[x, y]`.
pub fn points(list: &Value) -> impl Iterator<Item = Result<(f32, f32)>> {
    items(list).iter().map(|point| Ok((number(&point[0])?, number(&point[1])?)))
}

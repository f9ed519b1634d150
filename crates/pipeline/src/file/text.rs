//! The text of a pipeline file: reading it, overriding it, and pointing into it.

use ocellus_dataset::text;
use serde::Deserialize;
use std::ops::Range;
use std::path::{Path, PathBuf};

use ocellus_core::{At, Error, FileError, Result, SettingError};
use serde_json::Value;
use toml_edit::Document;
use toml_edit::de::ValueDeserializer;

const MOST_BYTES: u64 = 16 << 20;
const MOST_QUOTED: usize = 160;

pub struct Text {
    pub path: PathBuf,
    pub content: String,
}

impl Text {
    pub fn read(path: &Path) -> Result<Self> {
        let remedy =
            |error: Error| error.remedy("name a pipeline's TOML file; `ocellus init` writes an example");
        let size = std::fs::metadata(path).at(path.display()).map_err(remedy)?.len();
        (size <= MOST_BYTES).ok_or_else(|| {
            remedy(FileError::TooLarge { mebibytes: size >> 20, most: MOST_BYTES >> 20 }.at(path.display()))
        })?;
        let bytes = std::fs::read(path).at(path.display()).map_err(remedy)?;
        Ok(Self { path: path.to_owned(), content: text(&bytes).at(path.display())?.into_owned() })
    }

    /// The file's tables, with each `key=value` of `overrides` applied.
    pub fn tables(&self, overrides: &[String]) -> Result<Value> {
        let mut tables = toml_edit::de::from_str(&self.content)
            .map_err(|error| self.point_at(error.span(), syntax_error(error.message())))?;
        for assignment in overrides {
            assign(&mut tables, assignment).map_err(|error| error.at(format!("--set {assignment}")))?;
        }
        Ok(tables)
    }

    /// The same error, with the line of the setting at fault.
    pub fn locate(&self, error: Error, overrides: &[String]) -> Error {
        let overridden = overrides.iter().find(|assignment| {
            let keys = assignment.split_once('=').and_then(|(key, _)| keys_of(key).ok()).unwrap_or_default();
            !keys.is_empty() && error.setting.starts_with(&keys)
        });
        match overridden {
            Some(assignment) => error.at(format!("--set {assignment}")),
            None => self.point_at(self.span_of(&error.setting), error),
        }
    }

    /// Where the longest leading part of `keys` that the file has is written.
    fn span_of(&self, keys: &[String]) -> Option<Range<usize>> {
        let root = Document::parse(&self.content).ok()?;
        let (mut item, mut span) = (root.as_item(), None);
        for key in keys {
            let named = item.as_table_like().and_then(|table| table.get_key_value(key));
            let named = named.map(|(key, inner)| (key.span(), inner));
            let numbered = || item.get(key.parse::<usize>().ok()?).map(|inner| (inner.span(), inner));
            if let Some((found, inner)) = named.or_else(numbered) {
                (item, span) = (inner, found.or(span));
            }
        }
        span
    }

    fn point_at(&self, span: Option<Range<usize>>, error: Error) -> Error {
        let Some(span) = span else { return error.at(self.path.display()) };
        let before = &self.content[..self.content.floor_char_boundary(span.start)];
        let line = before.matches('\n').count() + 1;
        let text = self.content.lines().nth(line - 1).unwrap_or_default();
        let excerpt: String = text.trim().chars().take(MOST_QUOTED).collect();
        let error = error.at(format!("{}:{line}", self.path.display()));
        Error { cause: format!("{}\n{line:>5} | {excerpt}", error.cause), ..error }
    }
}

fn syntax_error(detail: &str) -> Error {
    SettingError::Syntax { detail: detail.into() }.into()
}

/// A value that is not valid TOML is text, so that a shell user need not quote it twice.
fn assign(tables: &mut Value, assignment: &str) -> Result<()> {
    let (key, value) = assignment.split_once('=').ok_or(SettingError::NotAnAssignment)?;
    let mut place = tables;
    for key in keys_of(key)? {
        let table = place.as_object_mut().ok_or_else(|| SettingError::NotInATable { key: key.clone() })?;
        place = table.entry(key).or_insert_with(|| serde_json::json!({}));
    }
    let parsed = value.trim().parse::<ValueDeserializer>().and_then(Value::deserialize);
    *place = parsed.unwrap_or_else(|_| value.trim().into());
    Ok(())
}

fn keys_of(dotted: &str) -> Result<Vec<String>> {
    let keys = toml_edit::Key::parse(dotted).map_err(|error| syntax_error(error.message()))?;
    Ok(keys.iter().map(|key| key.get().into()).collect())
}

//! The text of a pipeline file: reading it, overriding it, and pointing into it.

use std::ops::Range;
use std::path::{Path, PathBuf};

use ocellus_core::{At, Error, Result};
use serde_json::Value;
use toml::de::{DeTable, DeValue};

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
        if std::fs::metadata(path).at(path.display()).map_err(remedy)?.len() > MOST_BYTES {
            return Err(remedy(Error::new("a pipeline file may have at most 16 MiB").at(path.display())));
        }
        let bytes = std::fs::read(path).at(path.display()).map_err(remedy)?;
        Ok(Self {
            path: path.to_owned(),
            content: ocellus_data::text(&bytes).at(path.display())?.into_owned(),
        })
    }

    /// The file's tables, with each `key=value` of `overrides` applied.
    pub fn tables(&self, overrides: &[String]) -> Result<Value> {
        let table: toml::Table = toml::from_str(&self.content)
            .map_err(|error| self.point_at(error.span(), syntax_error(&error)))?;
        let mut tables = serde_json::json!(table);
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
        let root = DeValue::Table(DeTable::parse(&self.content).ok()?.into_inner());
        let (mut value, mut span) = (&root, None);
        for key in keys {
            let step = match value {
                DeValue::Table(table) => {
                    table.get_key_value(key.as_str()).map(|(key, value)| (key.span(), value))
                }
                DeValue::Array(items) => {
                    key.parse().ok().and_then(|at: usize| items.get(at)).map(|v| (v.span(), v))
                }
                _ => None,
            };
            if let Some((found, inner)) = step {
                (value, span) = (inner.get_ref(), Some(found));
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
        let Error { cause, remedy, setting } = error.at(format!("{}:{line}", self.path.display()));
        Error { cause: format!("{cause}\n{line:>5} | {excerpt}"), remedy, setting }
    }
}

fn syntax_error(error: &toml::de::Error) -> Error {
    let found = Error::new(error.message());
    if error.message().contains("escape") || error.message().contains("unicode") {
        return found.remedy("write a path with forward slashes, or put it in 'single quotes'");
    }
    found
}

/// A value that is not valid TOML is text, so that a shell user need not quote it twice.
fn assign(tables: &mut Value, assignment: &str) -> Result<()> {
    let (key, value) = assignment.split_once('=').ok_or_else(|| {
        Error::new("there is no `=`").remedy("write key=value, as in --set models.svm.params.c=10")
    })?;
    let mut place = tables;
    for key in keys_of(key)? {
        let table =
            place.as_object_mut().ok_or_else(|| Error::new(format!("what holds `{key}` is no table")))?;
        place = table.entry(key).or_insert_with(|| serde_json::json!({}));
    }
    *place =
        value.trim().parse::<toml::Value>().map_or_else(|_| value.trim().into(), |v| serde_json::json!(v));
    Ok(())
}

fn keys_of(dotted: &str) -> Result<Vec<String>> {
    let nest = format!("{dotted} = 0").parse::<toml::Table>().map_err(|error| Error::new(error.message()))?;
    let levels = std::iter::successors(nest.iter().next(), |(_, inner)| inner.as_table()?.iter().next());
    Ok(levels.map(|(key, _)| key.clone()).collect())
}

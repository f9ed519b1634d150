//! A pipeline as commented TOML.

use ocellus_core::parse_value;
use serde::Serialize;
use serde_json::{Value, json};
use toml_edit::ser::ValueSerializer;
use toml_edit::{DocumentMut, Item, Table};

use super::settings::PipelineFile;

/// A list that would make a longer line has a line for each item.
const LONGEST_LIST: usize = 80;

impl PipelineFile {
    /// Only the settings that differ from their defaults, or have a comment. A comment stands above the setting or the
    /// table that its keys lead to.
    pub fn to_toml(&self, comments: &[(Vec<&str>, String)]) -> String {
        let whole = json!(self);
        let mut writer = Writer { short: whole.clone(), whole: &whole, comments };
        writer.shorten(&whole, &[]);
        DocumentMut::from(writer.table(&writer.short, &[])).to_string()
    }
}

struct Writer<'a> {
    whole: &'a Value,
    short: Value,
    comments: &'a [(Vec<&'a str>, String)],
}

impl Writer<'_> {
    /// Takes out each setting at or below `keys` without which the file still reads the same.
    fn shorten(&mut self, value: &Value, keys: &[&str]) {
        let pointer: String =
            keys.iter().map(|key| format!("/{}", key.replace('~', "~0").replace('/', "~1"))).collect();
        for (index, item) in value.as_array().into_iter().flatten().enumerate() {
            self.shorten(item, &[keys, &[&index.to_string()]].concat());
        }
        for (key, inner) in value.as_object().into_iter().flatten() {
            let (keys, mut shorter) = ([keys, &[key]].concat(), self.short.clone());
            shorter.pointer_mut(&pointer).and_then(Value::as_object_mut).map(|table| table.shift_remove(key));
            let reads_the_same =
                || parse_value::<PipelineFile>(&shorter).is_ok_and(|file| json!(file) == *self.whole);
            if inner.is_null() || (self.comment(&keys).is_empty() && reads_the_same()) {
                self.short = shorter;
            } else if !["steps", "params"].contains(&key.as_str()) {
                self.shorten(inner, &keys);
            }
        }
    }

    fn table(&self, settings: &Value, keys: &[&str]) -> Table {
        let mut table = Table::new();
        table.set_implicit(true);
        table.set_dotted(keys.len() > 2 && keys.ends_with(&["params"]));
        table.decor_mut().set_prefix(if keys.is_empty() {
            String::new()
        } else {
            format!("\n{}", self.comment(keys))
        });
        for (key, value) in settings.as_object().into_iter().flatten() {
            let keys = [keys, &[key]].concat();
            let has_header = matches!(
                keys[..],
                [_] | ["features" | "models" | "detectors" | "anomalies" | "scans", _]
                    | [.., "scanner" | "verifier" | "head" | "params"]
            );
            if has_header && value.is_object() {
                table.insert(key, Item::Table(self.table(value, &keys)));
                continue;
            }
            let mut value = value.serialize(ValueSerializer::new()).expect("settings are plain values");
            if let Some(list) = value.as_array_mut().filter(|list| list.to_string().len() > LONGEST_LIST) {
                list.iter_mut().for_each(|item| item.decor_mut().set_prefix("\n  "));
                list.set_trailing_comma(true);
                list.set_trailing("\n");
            }
            let mut key = toml_edit::Key::new(key);
            key.leaf_decor_mut().set_prefix(self.comment(&keys));
            table.insert_formatted(&key, value.into());
        }
        table
    }

    fn comment(&self, keys: &[&str]) -> String {
        let own = self.comments.iter().filter(|(at, _)| at == keys);
        own.flat_map(|(_, text)| text.lines()).map(|line| format!("# {line}\n")).collect()
    }
}

//! What differs between two tables of settings.

use itertools::Itertools;
use serde::Serialize;
use serde_json::Value;

#[derive(Debug, PartialEq, Serialize)]
pub struct Change {
    /// Dotted, as in `params.c`.
    pub key: String,
    /// Null where a side lacks the key.
    pub before: Value,
    pub after: Value,
}

pub fn changes(before: &Value, after: &Value) -> Vec<Change> {
    let mut found = Vec::new();
    compare("", before, after, &mut found);
    found
}

fn compare(key: &str, before: &Value, after: &Value, found: &mut Vec<Change>) {
    // A range is a table with one key, and reads better as one value.
    let is_range = |table: &serde_json::Map<_, _>| key.contains("params.") && table.len() == 1;
    match (before, after) {
        (Value::Object(old), Value::Object(new)) if !is_range(old) => {
            for inner in new.keys().chain(old.keys()).unique() {
                let path = format!("{key}.{inner}");
                compare(path.trim_start_matches('.'), &before[inner], &after[inner], found);
            }
        }
        _ if before == after => {}
        _ => found.push(Change { key: key.to_owned(), before: before.clone(), after: after.clone() }),
    }
}

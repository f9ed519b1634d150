//! A table that is printed as its rows come, so that a kill loses none.

use ocellus::Result;
use serde_json::Value;

use super::print;

pub struct Rows {
    /// The header of a CSV; none for JSON.
    header: Option<String>,
    is_empty: bool,
}

impl Rows {
    /// `header` is the CSV without any row.
    pub fn start(is_json: bool, header: String) -> Result<Self> {
        print::text(if is_json { "[" } else { &header })?;
        Ok(Self { header: (!is_json).then_some(header), is_empty: true })
    }

    /// The same rows as a CSV with its header, and as a JSON list.
    pub fn add(&mut self, csv: impl FnOnce() -> String, json: impl FnOnce() -> Value) -> Result<()> {
        if let Some(header) = &self.header {
            return print::text(csv().trim_prefix(header));
        }
        match format!("{:#}", json()).strip_prefix('[').and_then(|list| list.strip_suffix("\n]")) {
            Some(items) => {
                print::text(format!("{}{items}", if std::mem::take(&mut self.is_empty) { "" } else { "," }))
            }
            None => Ok(()),
        }
    }

    pub fn finish(self) -> Result<()> {
        self.header.map_or_else(|| print::text(if self.is_empty { "]\n" } else { "\n]\n" }), |_| Ok(()))
    }
}

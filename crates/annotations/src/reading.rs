//! The reading of one box file, which goes on past a bad box.

use std::collections::HashMap;
use std::fmt;
use std::sync::Arc;

use itertools::Itertools;
use ocellus_core::{Error, Rect, Result};
use ocellus_dataset::{Suspect, spelling};

use crate::record::{LabelledBox, Place, Record};

/// The label of boxes whose file gives them none.
const UNLABELLED: &str = "object";

/// A box's label, its rectangle and whether it is ignored; or why it cannot be used.
pub type Parsed<'a> = Result<(&'a str, Rect, bool)>;

pub struct Reading<'a> {
    pub file: &'a str,
    pub records: Vec<Record>,
    pub suspects: Vec<Suspect>,
    /// What stands before the number in a [`Place`].
    start: Arc<String>,
    /// By their written spelling.
    labels: HashMap<String, Arc<str>>,
}

impl<'a> Reading<'a> {
    pub fn new(file: &'a str) -> Self {
        let (records, suspects, labels) = Default::default();
        Self { file, records, suspects, start: format!("{file}, line").into(), labels }
    }

    /// From here on, numbers count these and not lines.
    pub fn count(&mut self, unit: impl fmt::Display) {
        self.start = format!("{}, {unit}", self.file).into();
    }

    /// Gives the last record a box, or notes why not.
    pub fn add(&mut self, number: usize, parsed: Parsed) {
        self.add_to(self.records.len() - 1, number, parsed);
    }

    pub fn add_to(&mut self, record: usize, number: usize, parsed: Parsed) {
        let Some((label, rect, ignored)) = self.keep(number, parsed) else {
            self.records[record].has_faults = true;
            return;
        };
        let (label, place) = (self.label(label), self.place(number));
        self.records[record].boxes.push(LabelledBox { label, rect, ignored, place });
    }

    /// The value, or else a suspect.
    pub fn keep<T>(&mut self, number: usize, parsed: Result<T>) -> Option<T> {
        parsed.map_err(|error| self.remark(number, left_out(&error))).ok()
    }

    pub fn remark(&mut self, number: usize, cause: impl fmt::Display) {
        self.suspects.push(Suspect::new(&self.place(number).to_string(), cause));
    }

    pub fn boxed_pictures(&self) -> impl Iterator<Item = &str> {
        self.records.iter().filter(|record| !record.boxes.is_empty()).map(|record| &*record.picture)
    }

    fn place(&self, number: usize) -> Place {
        Place { start: self.start.clone(), number }
    }

    fn label(&mut self, written: &str) -> Arc<str> {
        self.labels.get(written).cloned().unwrap_or_else(|| {
            let label = spelling::label(if written.trim().is_empty() { UNLABELLED } else { written });
            self.labels.entry(written.into()).or_insert(label.into()).clone()
        })
    }
}

/// What a suspect says of something that failed.
pub fn left_out(error: &Error) -> String {
    [&error.cause, "left out"].into_iter().chain(error.remedy.as_deref()).join("; ")
}

pub fn is_yes(text: &str) -> bool {
    ["1", "1.0", "true", "yes"].iter().any(|yes| yes.eq_ignore_ascii_case(text.trim()))
}

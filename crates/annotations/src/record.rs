//! What every reader of box files produces, and the parsing that they share.

use std::fmt;

use ocellus_core::{Error, Rect, Result};
use ocellus_dataset::{Split, Suspect, spelling};

/// The label of boxes whose file gives them none.
const UNLABELLED: &str = "object";

/// What a box file says of one picture.
#[derive(Debug, Default)]
pub struct Record {
    /// As written until it is found, and then relative to the source.
    pub picture: String,
    /// The width and height that the boxes were drawn on, if stated.
    pub size: Option<[f32; 2]>,
    /// Whether the boxes are in shares of the width and height.
    pub is_relative: bool,
    pub split: Option<Split>,
    /// Its cell in a table's `group` column; empty if there is none.
    pub group: String,
    pub boxes: Vec<LabelledBox>,
}

/// One box as its file gives it.
#[derive(Debug)]
pub struct LabelledBox {
    pub label: String,
    pub rect: Rect,
    pub ignored: bool,
    pub place: String,
}

impl LabelledBox {
    pub fn new(label: &str, rect: Rect, ignored: bool, place: String) -> Self {
        let label = spelling::label(if label.trim().is_empty() { UNLABELLED } else { label });
        Self { label, rect, ignored, place }
    }
}

/// The reading of one box file, which goes on past a bad box.
pub struct Reading<'a> {
    pub file: &'a str,
    pub records: Vec<Record>,
    pub suspects: Vec<Suspect>,
}

impl Reading<'_> {
    pub fn place(&self, line: impl fmt::Display) -> String {
        format!("{}, line {line}", self.file)
    }

    /// A box, given as its label, its rectangle and whether it is ignored; or else a suspect.
    pub fn object(&mut self, place: String, parsed: Result<(&str, Rect, bool)>) -> Option<LabelledBox> {
        let (label, rect, ignored) = self.keep(&place, parsed)?;
        Some(LabelledBox::new(label, rect, ignored, place))
    }

    pub fn keep<T>(&mut self, place: &str, parsed: Result<T>) -> Option<T> {
        let suspect = |error: Error| Suspect::new(place, format!("{}; left out", error.cause));
        parsed.map_err(|error| self.suspects.push(suspect(error))).ok()
    }
}

pub fn between([left, top, right, bottom]: [f32; 4]) -> Rect {
    Rect { x: left.min(right), y: top.min(bottom), width: (right - left).abs(), height: (bottom - top).abs() }
}

pub fn sized([x, y, width, height]: [f32; 4]) -> Rect {
    Rect { x, y, width, height }
}

/// Four numbers, or the first error among them.
pub fn four<K>(keys: [K; 4], number: impl FnMut(K) -> Result<f32>) -> Result<[f32; 4]> {
    let [a, b, c, d] = keys.map(number);
    Ok([a?, b?, c?, d?])
}

pub fn is_yes(text: &str) -> bool {
    ["1", "1.0", "true", "yes"].iter().any(|yes| yes.eq_ignore_ascii_case(text.trim()))
}

//! What every reader of box files produces, and the parsing that they share.

use std::fmt;

use ocellus_core::{Error, Rect, Result};

use super::Suspect;
use crate::{Split, spelling};

/// The label of boxes whose file gives them none.
const UNLABELLED: &str = "object";

/// What a box file says of one picture.
#[derive(Debug, Default)]
pub struct Sheet {
    /// As written until it is found, and then relative to the source.
    pub picture: String,
    /// The width and height that the boxes were drawn on, if stated.
    pub size: Option<[f32; 2]>,
    /// Whether the boxes are in shares of the width and height.
    pub is_relative: bool,
    pub split: Option<Split>,
    pub marks: Vec<Mark>,
}

/// One box as its file gives it.
#[derive(Debug)]
pub struct Mark {
    pub label: String,
    pub rect: Rect,
    pub ignored: bool,
    pub place: String,
}

/// The reading of one box file, which goes on past a bad box.
pub struct Reading<'a> {
    pub file: &'a str,
    pub sheets: Vec<Sheet>,
    pub suspects: Vec<Suspect>,
}

impl Reading<'_> {
    pub fn place(&self, line: impl fmt::Display) -> String {
        format!("{}, line {line}", self.file)
    }

    /// The mark of a box, given as its label, its rectangle and whether it is ignored; or else a suspect.
    pub fn mark(&mut self, place: String, parsed: Result<(&str, Rect, bool)>) -> Option<Mark> {
        let (label, rect, ignored) = self.keep(&place, parsed)?;
        let label = spelling::label(if label.trim().is_empty() { UNLABELLED } else { label });
        Some(Mark { label, rect, ignored, place })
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

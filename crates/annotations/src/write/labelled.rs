//! What the writers of box files are given.

use std::sync::Arc;

use ocellus_core::{Rect, Shape};
use ocellus_dataset::Split;

/// A picture with its objects.
pub struct Labelled {
    /// As it is to be written.
    pub path: String,
    pub shape: Shape,
    pub split: Option<Split>,
    pub group: String,
    pub objects: Vec<Object>,
}

pub struct Object {
    pub label: Arc<str>,
    pub rect: Rect,
    pub ignored: bool,
    /// If a detector found it.
    pub score: Option<f32>,
}

/// A file's path in the folder that is written, and its text.
pub type TextFile = (String, String);

/// To a hundredth of a pixel, which keeps written files short.
pub fn rounded(value: f32) -> f64 {
    // Adding zero takes the sign from a negative one.
    (f64::from(value) * 100.0).round() / 100.0 + 0.0
}

/// Its x, y, width and height, [`rounded`].
pub fn numbers(Rect { x, y, width, height }: Rect) -> [f64; 4] {
    [x, y, width, height].map(rounded)
}

/// Without what would end a line, or what XML and YAML forbid.
pub fn one_line(text: &str) -> String {
    text.replace(
        |letter: char| letter.is_control() || "\u{2028}\u{2029}\u{fffe}\u{ffff}".contains(letter),
        " ",
    )
}

/// The folder of a split's pictures or files, under `parent`.
pub fn folder_of(parent: &str, split: Option<Split>) -> String {
    split.map_or(parent.into(), |split| format!("{parent}/{}", split.name()))
}

//! What the writers of box files are given.

use ocellus_core::{Detection, Shape};

/// What a detector found in one picture.
#[derive(Clone, Debug, PartialEq)]
pub struct Detections {
    /// As the user would type it: see [`Source::locate`](ocellus_dataset::Source::locate).
    pub path: String,
    pub shape: Shape,
    pub found: Vec<Detection>,
}

/// To a hundredth of a pixel, which keeps written files short.
pub fn rounded(value: f32) -> f64 {
    (f64::from(value) * 100.0).round() / 100.0
}

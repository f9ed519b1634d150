//! What every decoder makes of a header, and what it gives.

use image::ImageFormat;
use image::metadata::Orientation;
use ocellus_core::{Error, Picture, PictureError, Result, Shape};

use crate::resize::Region;

/// The most pixels in one picture: 16,384 squared, above the 200 million of the largest cameras.
pub const MOST_PIXELS: usize = 1 << 28;

/// A picture that may have been decoded at reduced scale.
pub struct Decoded {
    pub picture: Picture,
    /// The part of `picture` that the original covers: at reduced scale, edge pixels can be partly beyond it.
    pub(crate) region: Region,
    pub original: Shape,
}

pub fn checked_shape(width: usize, height: usize, has_color: bool) -> Result<Shape> {
    match width.saturating_mul(height) {
        0 => Err(PictureError::NoPixels.into()),
        1..=MOST_PIXELS => Ok(Shape { width, height, channels: if has_color { 3 } else { 1 } }),
        _ => Err(PictureError::TooLarge { width, height, millions: MOST_PIXELS / 1_000_000 }.into()),
    }
}

pub fn upright(stored: Shape, orientation: Orientation) -> Shape {
    let is_turned = orientation.to_exif() >= 5;
    if is_turned { Shape { width: stored.height, height: stored.width, ..stored } } else { stored }
}

pub fn name_of(format: ImageFormat) -> String {
    format!("{format:?}").to_uppercase()
}

pub fn damaged(format: ImageFormat, error: impl std::fmt::Display) -> Error {
    PictureError::Damaged { format: name_of(format), detail: error.to_string().trim().into() }.into()
}

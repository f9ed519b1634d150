//! Made-up small faults, which show whether the patches are fine enough.

use itertools::iproduct;
use ocellus_core::{Generator, Picture, Shape};
use rand::RngExt;

/// In the picture's own pixels: about the least that a person would mark.
const DIAMETER: f32 = 10.0;
/// In levels of 255.
const CONTRAST: f32 = 50.0;

/// A copy with one speck, which is darker than a bright place and brighter than a dark one.
pub fn with_speck(picture: &Picture, random: &mut Generator) -> Picture {
    let (Shape { width, height, channels }, mut bytes) = (picture.shape, picture.bytes().into_owned());
    let [x, y] = [width, height].map(|length| random.random_range(0.25..0.75) * length as f32);
    let is_bright = f32::from(bytes[(y as usize * width + x as usize) * channels]) > 1.5 * CONTRAST;
    let around = |at: f32, length: usize| (at - DIAMETER) as usize..length.min((at + DIAMETER) as usize);
    for (row, column) in iproduct!(around(y, height), around(x, width)) {
        let cover = (DIAMETER / 2.0 + 0.5 - (column as f32 - x).hypot(row as f32 - y)).clamp(0.0, 1.0);
        for value in &mut bytes[(row * width + column) * channels..][..channels] {
            *value = (f32::from(*value) + cover * if is_bright { -CONTRAST } else { CONTRAST }) as u8;
        }
    }
    Picture::from_bytes(picture.shape, bytes)
}

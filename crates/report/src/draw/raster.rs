//! Sizing pictures for a page, and encoding them.

use image::ExtendedColorType::Rgb8;
use image::codecs::jpeg::JpegEncoder;
use ocellus_core::{Error, Picture, Result, Shape};

/// The picture with at most `side` pixels on its longer side. A small one is enlarged by a whole factor,
/// so that its pixels stay sharp and equal.
pub fn fitted(picture: &Picture, side: usize) -> Picture {
    let longer = picture.shape.width.max(picture.shape.height).max(1);
    if longer <= side { enlarged(picture, side / longer) } else { ocellus_picture::thumbnail(picture, side) }
}

fn enlarged(picture: &Picture, factor: usize) -> Picture {
    let Shape { width, height, channels } = picture.shape;
    let shape = Shape { width: width * factor, height: height * factor, channels };
    if factor == 1 || shape.values() == 0 {
        return picture.clone();
    }
    let mut bytes = Vec::with_capacity(shape.values());
    for row in picture.bytes().chunks_exact(width * channels) {
        let start = bytes.len();
        row.chunks_exact(channels).for_each(|pixel| (0..factor).for_each(|_| bytes.extend_from_slice(pixel)));
        (1..factor).for_each(|_| bytes.extend_from_within(start..start + shape.width * channels));
    }
    Picture::from_bytes(shape, bytes)
}

pub(super) fn jpeg(picture: &Picture) -> Result<Vec<u8>> {
    let (mut file, Shape { width, height, .. }) = (Vec::new(), picture.shape);
    let mut encoder = JpegEncoder::new_with_quality(&mut file, 85);
    encoder.encode(&picture.rgb_bytes(), width as u32, height as u32, Rgb8).map_err(Error::new)?;
    Ok(file)
}

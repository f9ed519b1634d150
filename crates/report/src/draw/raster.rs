//! Sizing pictures for a page, and encoding them.

use image::codecs::jpeg::JpegEncoder;
use image::codecs::png::{CompressionType, FilterType, PngEncoder};
use image::{ExtendedColorType, ImageEncoder};
use ocellus_core::{Error, Picture, Result, Shape};

/// The picture with at most `side` pixels on its longer side. A small one is enlarged by a whole factor,
/// so that its pixels stay sharp and equal.
pub fn fitted(picture: &Picture, side: usize) -> Picture {
    let longer = picture.shape.width.max(picture.shape.height).max(1);
    if longer <= side { enlarged(picture, side / longer) } else { reduced(picture, side, longer) }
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

fn reduced(picture: &Picture, numerator: usize, denominator: usize) -> Picture {
    let Shape { width, height, .. } = picture.shape;
    let [new_width, new_height] = [width, height].map(|side| (side * numerator / denominator).max(1));
    let source = image::RgbImage::from_raw(width as u32, height as u32, picture.rgb_bytes().into_owned())
        .expect("a picture has as many values as its shape");
    let small = image::imageops::thumbnail(&source, new_width as u32, new_height as u32);
    Picture::from_bytes(Shape::rgb(new_width, new_height), small.into_raw())
}

pub(super) fn png(picture: &Picture) -> Result<Vec<u8>> {
    let mut file = Vec::new();
    encode(picture, PngEncoder::new_with_quality(&mut file, CompressionType::Fast, FilterType::Paeth))?;
    Ok(file)
}

pub(super) fn jpeg(picture: &Picture) -> Result<Vec<u8>> {
    let mut file = Vec::new();
    encode(picture, JpegEncoder::new_with_quality(&mut file, 85))?;
    Ok(file)
}

fn encode(picture: &Picture, encoder: impl ImageEncoder) -> Result<()> {
    let Shape { width, height, channels } = picture.shape;
    let colours = if channels == 1 { ExtendedColorType::L8 } else { ExtendedColorType::Rgb8 };
    encoder.write_image(&picture.bytes(), width as u32, height as u32, colours).map_err(Error::new)
}

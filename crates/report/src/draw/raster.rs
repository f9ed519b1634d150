//! Drawing on pictures, sizing them for a page and encoding them.

use std::borrow::Cow;

use image::codecs::jpeg::JpegEncoder;
use image::codecs::png::{CompressionType, FilterType, PngEncoder};
use image::{ExtendedColorType, ImageEncoder};
use ocellus_core::{Error, Picture, Rect, Result, Shape};

/// The picture in colour, with the outline of each box. Lines are thicker on larger pictures, and the part
/// of a box that lies outside is left out.
pub fn draw_boxes(picture: &Picture, boxes: &[Rect], colour: [u8; 3]) -> Picture {
    let Shape { width, height, .. } = picture.shape;
    let mut bytes = in_colour(picture).into_owned();
    let (pixels, _) = bytes.as_chunks_mut::<3>();
    let mut fill = |left: f32, top: f32, right: f32, bottom: f32| {
        let [left, right] = [left, right].map(|x| (x.round() as usize).min(width));
        let [top, bottom] = [top, bottom].map(|y| (y.round() as usize).min(height));
        (top..bottom).for_each(|y| pixels[y * width..][left..right.max(left)].fill(colour));
    };
    let line = (width.max(height) as f32 / 500.0).round().max(1.0);
    for &Rect { x, y, width, height } in boxes {
        let (right, bottom) = (x + width, y + height);
        fill(x, y, right, y + line);
        fill(x, bottom - line, right, bottom);
        fill(x, y, x + line, bottom);
        fill(right - line, y, right, bottom);
    }
    Picture::from_bytes(Shape::rgb(width, height), bytes)
}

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
    let source = image::RgbImage::from_raw(width as u32, height as u32, in_colour(picture).into_owned())
        .expect("a picture has as many values as its shape");
    let small = image::imageops::thumbnail(&source, new_width as u32, new_height as u32);
    Picture::from_bytes(Shape::rgb(new_width, new_height), small.into_raw())
}

pub(super) fn in_colour(picture: &Picture) -> Cow<'_, [u8]> {
    match picture.shape.channels {
        1 => picture.bytes().iter().flat_map(|&grey| [grey; 3]).collect(),
        _ => picture.bytes(),
    }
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

#[cfg(test)]
mod tests {
    use itertools::Itertools;

    use super::*;

    fn outline(x: f32, y: f32, width: f32, height: f32) -> String {
        let black = Picture::from_bytes(Shape::gray(5, 4), vec![0; 20]);
        let drawn = draw_boxes(&black, &[Rect { x, y, width, height }], [9, 0, 0]);
        drawn.bytes().chunks(15).map(|row| row.iter().step_by(3).join("")).join(" ")
    }

    #[test]
    fn a_box_is_outlined_from_inside() {
        assert_eq!(outline(1.0, 0.0, 4.0, 3.0), "09999 09009 09999 00000");
    }

    #[test]
    fn a_box_is_clipped_at_the_border() {
        assert_eq!(outline(-3.0, 1.0, 6.0, 99.0), "00000 99900 00900 00900");
        assert_eq!(outline(f32::NAN, 7.0, -2.0, 1e30), "00000 00000 00000 00000");
    }
}

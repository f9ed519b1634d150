//! Between our pictures and those of the `image` crate.

use image::codecs::png::PngEncoder;
use image::metadata::Orientation;
use image::{DynamicImage, ExtendedColorType, GrayImage, ImageEncoder, RgbImage};
use ocellus_core::{Picture, Pixels, Result, Shape};

use super::deep::Deep;

/// The picture in eight bits and over white. Deeper values are scaled, not clipped.
pub fn from_image(image: &DynamicImage) -> Picture {
    into_picture(image.clone())
}

pub fn from_image_within(image: &DynamicImage, range: Option<[f64; 2]>) -> Result<Picture> {
    Deep::of(image).map_or_else(|| Ok(from_image(image)), |deep| deep.into_image(range).map(into_picture))
}

/// A file with all of the picture's values, if they have 16 bits.
pub fn sixteen_bit_png(image: &DynamicImage) -> Option<Vec<u8>> {
    let (mut png, _) = (Vec::new(), image.as_flat_samples_u16()?);
    let encoder = PngEncoder::new(&mut png);
    encoder.write_image(image.as_bytes(), image.width(), image.height(), image.color().into()).ok()?;
    Some(png)
}

pub fn encode_png(picture: &Picture) -> Vec<u8> {
    let (mut png, Shape { width, height, channels }) = (Vec::new(), picture.shape);
    let colours = if channels == 1 { ExtendedColorType::L8 } else { ExtendedColorType::Rgb8 };
    let written =
        PngEncoder::new(&mut png).write_image(&picture.bytes(), width as u32, height as u32, colours);
    written.map(|()| png).expect("a picture with pixels fits in a PNG")
}

pub(super) fn into_picture(image: DynamicImage) -> Picture {
    let (width, height, color) = (image.width() as usize, image.height() as usize, image.color());
    let bytes = match (color.has_color(), color.has_alpha()) {
        (false, false) => image.into_luma8().into_raw(),
        (true, false) => image.into_rgb8().into_raw(),
        (false, true) => {
            image.into_luma_alpha8().pixels().map(|pixel| over_white(pixel[0], pixel[1])).collect()
        }
        (true, true) => {
            let rgba = image.into_rgba8();
            rgba.pixels()
                .flat_map(|pixel| [0, 1, 2].map(|channel| over_white(pixel[channel], pixel[3])))
                .collect()
        }
    };
    Picture::from_bytes(Shape { width, height, channels: if color.has_color() { 3 } else { 1 } }, bytes)
}

pub(super) fn turned(orientation: Orientation, mut image: DynamicImage) -> Picture {
    image.apply_orientation(orientation);
    into_picture(image)
}

pub(super) fn into_image(picture: Picture) -> DynamicImage {
    let (width, height, channels) =
        (picture.shape.width as u32, picture.shape.height as u32, picture.shape.channels);
    let bytes = match picture.pixels {
        Pixels::Bytes(bytes) => bytes,
        Pixels::Floats(_) => picture.bytes().into_owned(),
    };
    let image = match channels {
        1 => GrayImage::from_raw(width, height, bytes).map(DynamicImage::from),
        _ => RgbImage::from_raw(width, height, bytes).map(DynamicImage::from),
    };
    image.expect("a picture fills its shape")
}

fn over_white(value: u8, alpha: u8) -> u8 {
    255 - ((u16::from(255 - value) * u16::from(alpha) + 127) / 255) as u8
}

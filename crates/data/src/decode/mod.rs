//! Bytes to a picture as a viewer shows it. The format is told from the content, never from the name.

pub(crate) mod coarse;
mod convert;
mod heif;
mod jpeg;

use std::io::Cursor;

use image::metadata::Orientation;
use image::{DynamicImage, ImageDecoder, ImageFormat, ImageReader};
use ocellus_core::{Error, Picture, Result, Shape};

pub use self::convert::{encode_png, from_image};
use crate::resize::Region;

/// The most pixels in one picture: 16,384 squared, above the 200 million of the largest cameras.
pub(crate) const MOST_PIXELS: usize = 1 << 28;

/// Tells apart what differing builds made of the same bytes.
pub(crate) const DECODER: (u32, bool) = (2, cfg!(feature = "heic"));

/// A picture that may have been decoded at reduced scale.
pub(crate) struct Decoded {
    pub picture: Picture,
    /// The part of `picture` that the original covers: at reduced scale, edge pixels can be partly beyond it.
    pub region: Region,
    pub original: Shape,
}

/// The whole picture, upright and over white: one channel if it is grey, else three.
pub fn decode(bytes: &[u8]) -> Result<Picture> {
    Ok(decode_reduced(bytes, |_| 1.0)?.picture)
}

/// The shape that [`decode`] gives, from the header alone.
pub fn peek(bytes: &[u8]) -> Result<Shape> {
    Ok(header(bytes)?.0)
}

/// The upright shape, and the turn that takes the stored pixels there.
pub(crate) fn header(bytes: &[u8]) -> Result<(Shape, Orientation)> {
    match format_of(bytes)? {
        Format::Jpeg => jpeg::Jpeg::open(bytes).map(|jpeg| (jpeg.shape(), jpeg.orientation)),
        Format::Heif => Ok((heif::peek(bytes)?, Orientation::NoTransforms)),
        Format::Other(format) => open(bytes, format).map(|(_, orientation, shape)| (shape, orientation)),
    }
}

/// Decodes a picture, and may shrink it on the way by up to the factor that `slack` gives for its shape.
pub(crate) fn decode_reduced(bytes: &[u8], slack: impl FnOnce(Shape) -> f64) -> Result<Decoded> {
    let picture = match format_of(bytes)? {
        Format::Jpeg => {
            let jpeg = jpeg::Jpeg::open(bytes)?;
            let slack = slack(jpeg.shape());
            return jpeg.decode(slack);
        }
        Format::Heif => heif::decode(bytes)?,
        Format::Other(format) => {
            let (decoder, orientation, _) = open(bytes, format)?;
            let mut image = DynamicImage::from_decoder(decoder).map_err(|error| damaged(format, error))?;
            image.apply_orientation(orientation);
            convert::into_picture(image)
        }
    };
    Ok(Decoded { region: Region::whole(picture.shape), original: picture.shape, picture })
}

enum Format {
    Jpeg,
    Heif,
    Other(ImageFormat),
}

fn format_of(bytes: &[u8]) -> Result<Format> {
    match image::guess_format(bytes) {
        Ok(ImageFormat::Jpeg) => Ok(Format::Jpeg),
        Ok(format) if format.reading_enabled() && format != ImageFormat::Avif => Ok(Format::Other(format)),
        _ if heif::brand(bytes).is_some() => Ok(Format::Heif),
        Ok(format) => Err(unsupported(&name_of(format))),
        Err(_) if bytes.starts_with(b"\xff\x0a") || bytes.starts_with(b"\0\0\0\x0cJXL ") => {
            Err(unsupported("JPEG XL"))
        }
        Err(_) if bytes.is_empty() => Err(Error::new("the file is empty")),
        Err(_) => Err(Error::new("the content is not a JPEG, PNG, WebP, GIF, BMP, TIFF or PNM picture")),
    }
}

fn open(bytes: &[u8], format: ImageFormat) -> Result<(impl ImageDecoder, Orientation, Shape)> {
    let mut reader = ImageReader::with_format(Cursor::new(bytes), format);
    let mut limits = image::Limits::no_limits();
    limits.max_alloc = Some(8 * MOST_PIXELS as u64);
    reader.limits(limits);
    let mut decoder = reader.into_decoder().map_err(|error| damaged(format, error))?;
    // Some programs leave JPEG's prefix on the EXIF of other formats.
    let exif = decoder.exif_metadata().ok().flatten().unwrap_or_default();
    let prefixed = exif.strip_prefix(b"Exif\0\0").and_then(Orientation::from_exif_chunk);
    let orientation = prefixed.or_else(|| decoder.orientation().ok()).unwrap_or(Orientation::NoTransforms);
    let (width, height) = decoder.dimensions();
    let stored = checked_shape(width as usize, height as usize, decoder.color_type().has_color())?;
    Ok((decoder, orientation, upright(stored, orientation)))
}

fn checked_shape(width: usize, height: usize, has_color: bool) -> Result<Shape> {
    match width.saturating_mul(height) {
        0 => Err(Error::new("the picture has no pixels")),
        1..=MOST_PIXELS => Ok(Shape { width, height, channels: if has_color { 3 } else { 1 } }),
        _ => {
            let limit = MOST_PIXELS / 1_000_000;
            Err(Error::new(format!(
                "the picture has {width} x {height} pixels, and the limit is {limit} million"
            ))
            .remedy("scale it down, or cut it into tiles"))
        }
    }
}

fn upright(stored: Shape, orientation: Orientation) -> Shape {
    let is_turned = orientation.to_exif() >= 5;
    if is_turned { Shape { width: stored.height, height: stored.width, ..stored } } else { stored }
}

fn name_of(format: ImageFormat) -> String {
    format!("{format:?}").to_uppercase()
}

fn unsupported(format: &str) -> Error {
    Error::new(format!("{format} pictures are not supported")).remedy("convert them to JPEG or PNG")
}

fn damaged(format: ImageFormat, error: impl std::fmt::Display) -> Error {
    let (format, detail) = (name_of(format), error.to_string());
    Error::new(format!("the {format} is cut short, damaged or of a rare kind ({})", detail.trim()))
}

//! Bytes to a picture as a viewer shows it. The format is told from the content, never from the name.

mod convert;
mod header;
mod heif;
mod jpeg;

use std::io::Cursor;

use image::metadata::Orientation;
use image::{DynamicImage, ImageDecoder, ImageFormat, ImageReader};
use ocellus_core::{Error, Picture, PictureError, Result, Shape};

use self::header::{MOST_PIXELS, damaged, name_of, upright};
use crate::resize::Region;

pub use self::convert::{encode_png, from_image};
pub use self::header::{Decoded, checked_shape};

/// Tells apart what differing builds made of the same bytes.
pub const DECODER: (u32, bool) = (3, cfg!(feature = "heic"));

/// The whole picture, upright and over white: one channel if it is grey, else three.
pub fn decode(bytes: &[u8]) -> Result<Picture> {
    Ok(decode_reduced(bytes, |_| 1.0)?.picture)
}

/// The shape that [`decode`] gives, from the header alone.
pub fn peek(bytes: &[u8]) -> Result<Shape> {
    Ok(header(bytes)?.0)
}

/// The upright shape, and the turn that takes the stored pixels there.
pub fn header(bytes: &[u8]) -> Result<(Shape, Orientation)> {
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
        Err(_) if bytes.is_empty() => Err(PictureError::Empty.into()),
        Err(_) => Err(PictureError::NotAPicture.into()),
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

fn unsupported(format: &str) -> Error {
    PictureError::Unsupported { format: format.into() }.into()
}

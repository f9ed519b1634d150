//! Bytes to a picture as a viewer shows it. The format is told from the content, never from the name.

mod convert;
mod deep;
mod header;
mod heif;
mod jpeg;
mod tiff;

use std::io::Cursor;

use image::metadata::Orientation;
use image::{DynamicImage, ImageDecoder, ImageFormat, ImageReader};
use ocellus_core::{Error, Picture, PictureError, Result, Shape};

use self::convert::turned;
use self::deep::Deep;
use self::header::{MOST_PIXELS, damaged, name_of, upright};
use self::tiff::WideTiff;
use crate::resize::Region;

pub use self::convert::{encode_png, from_image};
pub(crate) use self::convert::{from_image_within, sixteen_bit_png};
pub use self::deep::{SIXTEEN_BITS, common_range, range_in, with_range};
pub use self::header::{Decoded, checked_shape};

/// Tells apart what differing builds made of the same bytes.
pub const DECODER: (u32, bool) = (5, cfg!(feature = "heic"));

/// The whole picture, upright and over white: one channel if it is grey, else three.
pub fn decode(bytes: &[u8]) -> Result<Picture> {
    Ok(decode_reduced(bytes, None, |_| 1.0)?.picture)
}

/// The same for a person to look at: a picture of more than eight bits gets a range of its own.
pub fn decode_to_show(bytes: &[u8]) -> Result<Picture> {
    Ok(decode_reduced(bytes, common_range(extent(bytes).as_slice()), |_| 1.0)?.picture)
}

/// The lowest and the highest value of a picture, if it is readable and has more than eight bits.
pub fn extent(bytes: &[u8]) -> Option<[f64; 2]> {
    let deep = match format_of(bytes).ok()? {
        Format::WideTiff(tiff) => tiff.decode().ok()?,
        Format::Other(format) => {
            let decoder = open(bytes, format).ok()?.0;
            let is_deep = decoder.color_type().bytes_per_pixel() > decoder.color_type().channel_count();
            Deep::of(&is_deep.then(|| DynamicImage::from_decoder(decoder))?.ok()?)?
        }
        Format::Jpeg | Format::Heif => return None,
    };
    Some(deep.extent())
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
        Format::WideTiff(tiff) => Ok((upright(tiff.stored, tiff.orientation), tiff.orientation)),
        Format::Other(format) => open(bytes, format).map(|(_, orientation, shape)| (shape, orientation)),
    }
}

/// Decodes a picture, and may shrink it on the way by up to the factor that `slack` gives for its shape.
pub(crate) fn decode_reduced(
    bytes: &[u8],
    range: Option<[f64; 2]>,
    slack: impl FnOnce(Shape) -> f64,
) -> Result<Decoded> {
    ocellus_core::check_interrupt();
    let picture = match format_of(bytes)? {
        Format::Jpeg => {
            let jpeg = jpeg::Jpeg::open(bytes)?;
            let slack = slack(jpeg.shape());
            return jpeg.decode(slack);
        }
        Format::Heif => heif::decode(bytes)?,
        Format::WideTiff(tiff) => turned(tiff.orientation, tiff.decode()?.into_image(range)?),
        Format::Other(format) => {
            let (decoder, orientation, _) = open(bytes, format)?;
            let image = DynamicImage::from_decoder(decoder).map_err(|error| damaged(format, error))?;
            turned(orientation, Deep::of(&image).map_or(Ok(image), |deep| deep.into_image(range))?)
        }
    };
    Ok(Decoded { region: Region::whole(picture.shape), original: picture.shape, picture })
}

enum Format<'a> {
    Jpeg,
    WideTiff(Box<WideTiff<'a>>),
    Heif,
    Other(ImageFormat),
}

fn format_of(bytes: &[u8]) -> Result<Format<'_>> {
    match image::guess_format(bytes) {
        Ok(ImageFormat::Jpeg) => Ok(Format::Jpeg),
        Ok(ImageFormat::Tiff) if let Some(tiff) = WideTiff::open(bytes)? => Ok(Format::WideTiff(tiff.into())),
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

//! HEIC and AVIF: read through libheif with the feature `heic`, and otherwise refused by name.

pub use reader::{decode, peek};

/// The name of the format, if the bytes start as a HEIF container does.
pub fn brand(bytes: &[u8]) -> Option<&'static str> {
    let length = u32::from_be_bytes(*bytes.first_chunk()?) as usize;
    let (brands, _) = bytes.get(4..length)?.strip_prefix(b"ftyp")?.as_chunks::<4>();
    let has = |wanted: &[&[u8; 4]]| brands.iter().any(|brand| wanted.contains(&brand));
    if has(&[b"avif", b"avis"]) {
        return Some("AVIF");
    }
    has(&[b"heic", b"heix", b"hevc", b"mif1", b"msf1"]).then_some("HEIC")
}

#[cfg(not(feature = "heic"))]
mod reader {
    use ocellus_core::{Error, Picture, PictureError, Result, Shape};

    pub fn peek(bytes: &[u8]) -> Result<Shape> {
        Err(refusal(bytes))
    }

    pub fn decode(bytes: &[u8]) -> Result<Picture> {
        Err(refusal(bytes))
    }

    fn refusal(bytes: &[u8]) -> Error {
        PictureError::NeedsLibheif { format: super::brand(bytes).unwrap_or_default().into() }.into()
    }
}

#[cfg(feature = "heic")]
mod reader {
    use image::RgbaImage;
    use libheif_rs::{ColorSpace, HeifContext, HeifError, ImageHandle, LibHeif, RgbChroma};
    use ocellus_core::{Error, Picture, PictureError, Result, Shape};

    use crate::decode::{checked_shape, convert};

    pub fn peek(bytes: &[u8]) -> Result<Shape> {
        with_primary(bytes, |_, shape| Ok(shape))
    }

    /// libheif applies the container's rotation and mirroring itself.
    pub fn decode(bytes: &[u8]) -> Result<Picture> {
        with_primary(bytes, |handle, _| {
            let image =
                LibHeif::new().decode(handle, ColorSpace::Rgb(RgbChroma::Rgba), None).map_err(failure)?;
            let rgba = image.planes().interleaved.and_then(|plane| {
                let rows = plane.data.chunks(plane.stride).map(|row| &row[..4 * plane.width as usize]);
                RgbaImage::from_raw(plane.width, plane.height, rows.collect::<Vec<_>>().concat())
            });
            Ok(convert::into_picture(rgba.ok_or_else(|| PictureError::NoPixels)?.into()))
        })
    }

    fn with_primary<T>(bytes: &[u8], work: impl FnOnce(&ImageHandle, Shape) -> Result<T>) -> Result<T> {
        let context = HeifContext::read_from_bytes(bytes).map_err(failure)?;
        let handle = context.primary_image_handle().map_err(failure)?;
        work(&handle, checked_shape(handle.width() as usize, handle.height() as usize, true)?)
    }

    fn failure(error: HeifError) -> Error {
        PictureError::Damaged { format: "HEIC or AVIF".into(), detail: error.message }.into()
    }
}

//! What the `image` crate leaves aside in a TIFF: further pages, and grey values that are signed, floats or wide.

use std::io::Cursor;

use image::ImageFormat;
use image::metadata::Orientation;
use ocellus_core::{Error, PictureError, Result, Shape};
use tiff::ColorType;
use tiff::decoder::{Decoder, DecodingResult, Limits};
use tiff::tags::{SampleFormat, Tag};

use super::checked_shape;
use super::deep::Deep;

/// The bits of `NewSubfileType` that mark a preview and a transparency mask.
const NO_PAGE: u32 = 0b101;

/// A grey TIFF of such values, whose header has been read.
pub struct WideTiff<'a> {
    decoder: Decoder<Cursor<&'a [u8]>>,
    pub stored: Shape,
    pub orientation: Orientation,
}

impl<'a> WideTiff<'a> {
    /// `None` for another kind of TIFF. One of several pages is refused.
    pub fn open(bytes: &'a [u8]) -> Result<Option<Self>> {
        let open = || Decoder::new(Cursor::new(bytes)).map_err(damaged);
        let (mut decoder, mut pages) = (open()?, 1);
        while decoder.more_images() && decoder.next_image().is_ok() {
            let kind: Option<u32> = decoder.find_tag_unsigned(Tag::NewSubfileType).unwrap_or_default();
            pages += usize::from(kind.unwrap_or(0) & NO_PAGE == 0);
        }
        (pages == 1).ok_or(PictureError::Pages { pages })?;

        let mut decoder = open()?.with_limits(Limits::unlimited());
        let mut tag = |tag| decoder.find_tag_unsigned::<u16>(tag).unwrap_or_default();
        let is_unsigned = tag(Tag::SampleFormat).is_none_or(|format| format == SampleFormat::Uint.to_u16());
        let orientation = tag(Tag::Orientation).and_then(|exif| Orientation::from_exif(exif as u8));
        if !matches!(decoder.colortype(), Ok(ColorType::Gray(bits)) if bits > 16 || !is_unsigned) {
            return Ok(None);
        }
        let (width, height) = decoder.dimensions().map_err(damaged)?;
        let stored = checked_shape(width as usize, height as usize, false)?;
        Ok(Some(Self { decoder, stored, orientation: orientation.unwrap_or(Orientation::NoTransforms) }))
    }

    pub fn decode(mut self) -> Result<Deep> {
        macro_rules! floats {
            ($($kind:ident)*) => {
                match self.decoder.read_image().map_err(damaged)? {
                    DecodingResult::F32(values) => values,
                    DecodingResult::F16(values) => values.into_iter().map(f32::from).collect(),
                    $(DecodingResult::$kind(values) => values.into_iter().map(|value| value as f32).collect(),)*
                }
            };
        }
        let values: Vec<f32> = floats!(U8 U16 U32 U64 I8 I16 I32 I64 F64);
        (values.len() == self.stored.values())
            .ok_or_else(|| damaged("its size is not the one in its header"))?;
        Ok(Deep {
            size: [self.stored.width as u32, self.stored.height as u32],
            channels: 1,
            values,
            are_sixteen_bits: false,
        })
    }
}

fn damaged(error: impl std::fmt::Display) -> Error {
    super::header::damaged(ImageFormat::Tiff, error)
}

//! JPEG, which can be decoded at a half, a quarter or an eighth of its size for less work.

use std::borrow::Cow;

use image::ImageFormat;
use image::metadata::Orientation;
use ocellus_core::{Error, Picture, Result, Shape};
use zune_jpeg::zune_core::bytestream::ZCursor;
use zune_jpeg::zune_core::colorspace::ColorSpace;
use zune_jpeg::zune_core::options::DecoderOptions;
use zune_jpeg::{JpegDecoder, JpegScale};

use super::header::upright;
use super::{Decoded, checked_shape, convert};
use crate::resize::Region;

const END_MARKER: &[u8] = b"\xff\xd9";
/// The data of a whole picture ends in no more zeros than this.
const MOST_ZEROS: usize = 16;

/// A JPEG whose headers have been read.
pub struct Jpeg<'a> {
    decoder: JpegDecoder<ZCursor<Cow<'a, [u8]>>>,
    stored: Shape,
    pub orientation: Orientation,
}

impl<'a> Jpeg<'a> {
    pub fn open(bytes: &'a [u8]) -> Result<Self> {
        let options = DecoderOptions::default().set_max_width(usize::MAX).set_max_height(usize::MAX);
        let options = options.set_strict_mode(false);
        let mut decoder = JpegDecoder::new_with_options(ZCursor::new(with_end_marker(bytes)), options);
        decoder.decode_headers().map_err(damaged)?;
        let (width, height) = decoder.dimensions().unwrap_or_default();
        let stored = checked_shape(width, height, decoder.input_colorspace() != Some(ColorSpace::Luma))?;
        let orientation = decoder.exif().and_then(|exif| Orientation::from_exif_chunk(exif));
        Ok(Self { decoder, stored, orientation: orientation.unwrap_or(Orientation::NoTransforms) })
    }

    pub fn shape(&self) -> Shape {
        upright(self.stored, self.orientation)
    }

    /// The picture, shrunk by no more than `slack`.
    pub fn decode(mut self, slack: f64) -> Result<Decoded> {
        let scale = [JpegScale::Eighth, JpegScale::Quarter, JpegScale::Half].into_iter().find(|&scale| {
            scale.denominator() as f64 <= slack && self.decoder.scaled_dimensions(scale).is_some()
        });
        let divisor = scale.map_or(1, JpegScale::denominator);
        let picture = self.pixels(scale, divisor)?;
        Ok(self.turn_upright(picture, divisor))
    }

    fn pixels(&mut self, scale: Option<JpegScale>, divisor: usize) -> Result<Picture> {
        let Shape { width, height, channels } = self.stored;
        let colors = if channels == 1 { ColorSpace::Luma } else { ColorSpace::RGB };
        // Stray bytes among the headers harm nobody, but a lenient scan would paint what is missing grey.
        let options = self.decoder.options().set_strict_mode(true);
        self.decoder.set_options(options.jpeg_set_out_colorspace(colors).jpeg_set_scale(scale));
        let bytes = self.decoder.decode().map_err(damaged)?;
        let shape = Shape { width: width.div_ceil(divisor), height: height.div_ceil(divisor), channels };
        if bytes.len() != shape.values() {
            return Err(damaged("its size is not the one in its header"));
        }
        Ok(Picture::from_bytes(shape, bytes))
    }

    fn turn_upright(&self, picture: Picture, divisor: usize) -> Decoded {
        let (picture, original) =
            (convert::turned(self.orientation, convert::into_image(picture)), self.shape());
        let [width, height] = [original.width, original.height].map(|side| side as f64 / divisor as f64);
        // The partial pixels are stored at the right and the bottom, and turn with the picture.
        let exif = self.orientation.to_exif();
        let x = if matches!(exif, 2 | 3 | 6 | 7) { width.ceil() - width } else { 0.0 };
        let y = if matches!(exif, 3 | 4 | 7 | 8) { height.ceil() - height } else { 0.0 };
        Decoded { picture, region: Region { x, y, width, height }, original }
    }
}

/// Some phones leave the marker out. A picture that is cut short still fails, since it meets the marker too early.
fn with_end_marker(bytes: &[u8]) -> Cow<'_, [u8]> {
    if bytes.ends_with(END_MARKER) {
        return bytes.into();
    }
    // A broken download may be filled up with zeros, which would decode as pixels.
    let zeros = bytes.iter().rev().take_while(|&&byte| byte == 0).count();
    [&bytes[..bytes.len() - zeros.saturating_sub(MOST_ZEROS)], END_MARKER].concat().into()
}

fn damaged(error: impl std::fmt::Display) -> Error {
    super::header::damaged(ImageFormat::Jpeg, error)
}

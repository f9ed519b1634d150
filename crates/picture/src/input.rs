//! The forms in which a caller can hand over a picture.

use std::fs;
use std::path::{Path, PathBuf};

use image::DynamicImage;
use ocellus_core::{At, Picture, Prepare, Result, Shape};

use crate::decode::{checked_shape, from_image_within, range_in, sixteen_bit_png};
use crate::prepare::{load, prepare};

/// A picture: a file's path or bytes, which are turned upright as their EXIF says, or pixels, which are taken as they are.
pub trait Input {
    /// The picture after the steps of a preparation.
    fn load(&self, steps: &[Prepare]) -> Result<Picture>;

    /// The bytes of a file that shows it.
    fn to_file(&self) -> Result<Vec<u8>> {
        self.load(&[]).map(pnm)
    }
}

fn pnm(picture: Picture) -> Vec<u8> {
    let Shape { width, height, channels } = picture.shape;
    let header = format!("P{} {width} {height} 255 ", if channels == 1 { 5 } else { 6 });
    [header.as_bytes(), &picture.bytes()].concat()
}

impl Input for Picture {
    fn load(&self, steps: &[Prepare]) -> Result<Picture> {
        checked_shape(self.shape.width, self.shape.height, true)?;
        Ok(prepare(self.clone(), steps))
    }
}

impl Input for DynamicImage {
    fn load(&self, steps: &[Prepare]) -> Result<Picture> {
        from_image_within(self, range_in(steps))?.load(steps)
    }

    fn to_file(&self) -> Result<Vec<u8>> {
        sixteen_bit_png(self).map_or_else(|| self.load(&[]).map(pnm), Ok)
    }
}

/// Implements [`Input`] for types that stand for a file, given its bytes and where an error in them lies.
macro_rules! files {
    ($($type:ty),* => |$file:ident| $bytes:expr, $located:expr) => {$(
        impl Input for $type {
            fn load(&self, steps: &[Prepare]) -> Result<Picture> {
                $located(self, load(&self.to_file()?, steps))
            }

            fn to_file(&self) -> Result<Vec<u8>> {
                let $file = self;
                $bytes
            }
        }
    )*};
}

files! { [u8], Vec<u8> => |bytes| Ok(bytes.to_vec()), |_, picture| picture }
files! { str, String, Path, PathBuf => |path| at(path, fs::read(path)), at }

fn at<T>(path: &(impl AsRef<Path> + ?Sized), outcome: impl At<T>) -> Result<T> {
    outcome.at(path.as_ref().display())
}

impl<T: Input + ?Sized> Input for &T {
    fn load(&self, steps: &[Prepare]) -> Result<Picture> {
        T::load(self, steps)
    }

    fn to_file(&self) -> Result<Vec<u8>> {
        T::to_file(self)
    }
}

//! Single pictures: decoding, preparation and augmentation.

mod augment;
mod decode;
mod input;
mod prepare;
mod resize;
mod retake;
#[cfg(test)]
mod tests;
mod warp;

pub use augment::Augmentation;
pub use decode::{DECODER, Decoded, decode, encode_png, from_image, header, peek};
pub use input::Input;
pub use prepare::{byte_steps, check_preparation, decode_for, load, prepare, prepared_shape};
pub use resize::{resize, resize_part, thumbnail};
pub use retake::retaken;
pub use warp::{Window, warp};

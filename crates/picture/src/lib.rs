//! Single pictures: decoding, preparation and augmentation.

mod augment;
mod decode;
pub mod export;
mod input;
mod prepare;
mod resize;
mod retake;
mod taken;
#[cfg(test)]
mod tests;
mod warp;

pub use augment::Augmentation;
pub use decode::{
    DECODER, Decoded, SIXTEEN_BITS, checked_shape, common_range, decode, decode_to_show, encode_png, extent,
    from_image, header, peek, range_in, with_range,
};
pub use input::Input;
pub use prepare::{byte_steps, check_preparation, decode_for, load, prepare, prepared_shape};
pub use resize::{resize, resize_part, thumbnail};
pub use retake::retaken;
pub use taken::time_taken;
pub use warp::{Window, warp};

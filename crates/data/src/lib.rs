//! Folders, zips and box files to a `Dataset`; decoding, preparation and augmentation of its pictures.

mod assemble;
mod augment;
mod decode;
mod duplicates;
mod hold_out;
mod layout;
mod prepare;
mod resize;
mod settings;
mod shelved;
mod source;
mod survey;
mod table;
mod warp;

pub use assemble::assemble;
pub use augment::Augmentation;
pub use decode::{decode, encode_png, from_image, peek};
pub use hold_out::hold_out;
pub use layout::{Entry, Layout, Split};
pub use prepare::{byte_steps, check_preparation, load, prepare};
pub use resize::{resize, thumbnail};
pub use settings::{DataSettings, Grouping, Selection};
pub use shelved::prepared;
pub use source::Source;
pub use table::spreadsheet_text;
pub use warp::{Window, warp};

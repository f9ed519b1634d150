//! Folders, zips and box files to a `Dataset`; decoding, preparation and augmentation of its pictures.

mod assemble;
mod audit;
mod augment;
mod boxes;
mod decode;
mod duplicates;
mod hold_out;
mod labelled;
mod layout;
mod prepare;
mod resize;
mod retake;
mod settings;
mod shelved;
mod source;
mod spelling;
mod survey;
mod table;
#[cfg(test)]
mod tests;
mod unlabelled;
mod warp;

pub use assemble::assemble;
pub use audit::{Audit, ClassCount, Duplicates, Sizes, audit, audit_boxes};
pub use augment::Augmentation;
pub use boxes::{
    BoxSet, Detection, Detections, Suspect, detections_to_coco, detections_to_csv, holds_boxes, read_boxes,
    rounded, write_voc,
};
pub use decode::{decode, encode_png, from_image, peek};
pub use hold_out::hold_out;
pub use labelled::test_set;
pub use layout::{Entry, Layout, Split};
pub use prepare::{byte_steps, check_preparation, load, prepare};
pub use resize::{resize, resize_part, thumbnail};
pub use retake::retaken;
pub use settings::{DataSettings, Grouping, Selection};
pub use shelved::prepared;
pub use source::Source;
pub use table::{spreadsheet_text, text};
pub use unlabelled::Unlabelled;
pub use warp::{Window, warp};

//! Reads and writes the box files of labelling tools.
//!
//! Each of the `formats` turns a file into records. `collect` picks a source's format and finds each record's picture
//! and split, and `validate` holds the boxes against the picture. `write` has a module for each format that we write.

mod box_set;
mod classes;
mod collect;
mod convert;
mod format;
mod formats;
mod geometry;
mod image_sets;
mod json;
mod locate;
mod reading;
mod record;
mod scope;
#[cfg(test)]
mod tests;
mod validate;
mod write;
mod xml;

pub use box_set::{BoxSet, read_boxes};
pub use classes::{holds_boxes, open_classes};
pub use convert::{Conversion, Loss, Target};
pub use write::{
    CocoIds, Detections, coco_results, counts_to_csv, counts_to_json, detections_to_coco, detections_to_csv,
    rounded, tracks_to_csv, write_labelme, write_voc, write_yolo,
};

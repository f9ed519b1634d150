//! Reads and writes the box files of labelling tools, a module for each format.

mod box_set;
mod coco;
mod collect;
mod detections;
mod imglab;
mod opencv;
mod record;
mod rows;
#[cfg(test)]
mod tests;
mod validate;
mod voc;
mod xml;
mod yolo;

pub use box_set::{BoxSet, holds_boxes, read_boxes};
pub use coco::detections_to_coco;
pub use detections::{Detections, rounded};
pub use rows::detections_to_csv;
pub use voc::write_voc;

//! Reads and writes the box files of labelling tools, a module for each format.

mod box_set;
mod coco;
mod coco_out;
mod collect;
mod counts;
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
pub use coco_out::{CocoIds, coco_results, detections_to_coco};
pub use counts::{counts_to_csv, counts_to_json};
pub use detections::{Detections, rounded};
pub use rows::detections_to_csv;
pub use voc::write_voc;

//! Boxes as the files of labelling and training tools, a module for each format.

pub mod coco;
mod coco_results;
mod counts;
pub mod csv;
mod detections;
pub mod folder;
pub mod labelled;
mod labelme;
pub mod voc;
pub mod yolo;

pub use self::coco_results::{CocoIds, coco_results};
pub use self::counts::{counts_to_csv, counts_to_json};
pub use self::detections::{
    Detections, detections_to_coco, detections_to_csv, tracks_to_csv, write_labelme, write_voc, write_yolo,
};
pub use self::labelled::rounded;

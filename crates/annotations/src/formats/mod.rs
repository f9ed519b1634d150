//! The formats that we read, a module for each.

pub mod coco;
mod create_ml;
mod csv;
mod cvat;
mod imglab;
mod label_studio;
mod labelme;
mod opencv;
mod via;
mod via3;
mod voc;
mod yolo;

use ocellus_dataset::{Resolver, Source};

pub use self::yolo::source_of_settings;
use crate::format::Format;

/// Of formats that cover as many pictures, the earlier is read. `settings` is a file that stands for the source.
pub fn all<'a>(
    source: &'a Source,
    resolver: &'a Resolver,
    settings: Option<&'a str>,
) -> Vec<Box<dyn Format + 'a>> {
    vec![
        Box::new(coco::Coco),
        Box::new(voc::Voc),
        Box::new(imglab::Imglab),
        Box::new(csv::Csv),
        Box::new(yolo::Yolo::new(source, resolver, settings)),
        Box::new(opencv::OpenCv),
        Box::new(cvat::Cvat),
        Box::new(labelme::LabelMe),
        Box::new(label_studio::LabelStudio),
        Box::new(via::Via),
        Box::new(via3::Via3),
        Box::new(create_ml::CreateMl),
    ]
}

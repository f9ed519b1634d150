//! The XML of dlib's imglab: one file for all pictures.

use crate::record::{Reading, Record, four, is_yes, sized};
use crate::xml::{self, Document, children, measure, value};

/// Reads the document if it is imglab's.
pub fn read(document: &Document, reading: &mut Reading) -> bool {
    let Some(root) = document.root("dataset") else { return false };
    for image in children(root, "images").flat_map(|images| children(images, "image")) {
        let boxes = children(image, "box").filter_map(|node| {
            let ignored = is_yes(value(node, "ignore")) || is_yes(value(node, "difficult"));
            let numbers = four(["left", "top", "width", "height"], |name| measure(node, name));
            let parsed = numbers.map(|numbers| (value(node, "label"), sized(numbers), ignored));
            reading.object(reading.place(document.line(node)), parsed)
        });
        let (picture, boxes) = (value(image, "file").to_owned(), boxes.collect());
        reading.records.push(Record { picture, size: xml::size(image), boxes, ..Record::default() });
    }
    true
}

//! The XML of dlib's imglab: one file for all pictures, which it shows as they are stored, whatever EXIF says.

use ocellus_core::Result;

use crate::format::Format;
use crate::geometry::{four, sized};
use crate::reading::{Reading, is_yes};
use crate::record::{Record, Units};
use crate::xml::{self, Document, children, measure, value};

pub struct Imglab;

impl Format for Imglab {
    fn name(&self) -> &'static str {
        "imglab"
    }

    fn extensions(&self) -> &'static [&'static str] {
        &["xml"]
    }

    fn read(&self, text: &str, reading: &mut Reading) -> Result<bool> {
        let Some(document) = Document::with_root("dataset", text)? else { return Ok(false) };
        for image in children(document.root(), "images").flat_map(|images| children(images, "image")) {
            let (size, units) = (xml::size(image), Units::StoredPixels);
            reading.records.push(Record { size, units, ..Record::of(value(image, "file")) });
            for node in children(image, "box") {
                let ignored = is_yes(value(node, "ignore")) || is_yes(value(node, "difficult"));
                let numbers = four(["left", "top", "width", "height"], |name| measure(node, name));
                reading
                    .add(document.line(node), numbers.map(|it| (value(node, "label"), sized(it), ignored)));
            }
        }
        Ok(true)
    }
}

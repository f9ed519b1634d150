//! Pascal VOC: one XML file for each picture, with pixels counted from 1 and both ends included.

use ocellus_core::{DataError, Rect, Result};
use ocellus_dataset::names;
use roxmltree::Node;

use crate::format::{Format, Pairing};
use crate::geometry::{between, bounds, four};
use crate::reading::{Reading, is_yes};
use crate::record::Record;
use crate::xml::{self, Document, children, measure, value};

pub struct Voc;

impl Format for Voc {
    fn name(&self) -> &'static str {
        "Pascal VOC"
    }

    fn extensions(&self) -> &'static [&'static str] {
        &["xml"]
    }

    fn pairing(&self) -> Pairing {
        Pairing::Stem
    }

    fn read(&self, text: &str, reading: &mut Reading) -> Result<bool> {
        let Some(document) = Document::with_root("annotation", text)? else { return Ok(false) };
        let root = document.root();
        let written =
            [value(root, "path"), value(root, "filename")].into_iter().find(|name| names::is_picture(name));
        let size = children(root, "size").next().and_then(xml::size);
        reading.records.push(Record { size, ..Record::of(written.unwrap_or(names::stem(reading.file))) });
        for object in children(root, "object").filter(|&object| !is_yes(value(object, "deleted"))) {
            let (label, ignored) = (value(object, "name"), is_yes(value(object, "difficult")));
            reading.add(document.line(object), parse_box(object).map(|rect| (label, rect, ignored)));
        }
        Ok(true)
    }
}

/// The web version of LabelMe has the same frame, with a polygon in place of the box.
fn parse_box(object: Node) -> Result<Rect> {
    match ["bndbox", "polygon"].map(|name| children(object, name).next()) {
        [Some(corners), _] => {
            let ends = between(four(["xmin", "ymin", "xmax", "ymax"], |name| measure(corners, name))?);
            Ok(Rect { x: ends.x - 1.0, y: ends.y - 1.0, width: ends.width + 1.0, height: ends.height + 1.0 })
        }
        [_, Some(polygon)] => {
            bounds(children(polygon, "pt").map(|it| Ok((measure(it, "x")?, measure(it, "y")?))))
        }
        _ => Err(DataError::MissingField { name: "bndbox".into() }.into()),
    }
}

//! CVAT's own XML: one file, with shapes by picture ("for images") or by track ("for video").

use ocellus_core::{DataError, Rect, Result};
use ocellus_dataset::{Split, number};
use roxmltree::Node;

use crate::format::Format;
use crate::geometry::{between, bounds, ellipse, four, no_area, rotated, sized};
use crate::reading::{Reading, is_yes};
use crate::record::Record;
use crate::xml::{self, Document, children, measure, value};

pub struct Cvat;

impl Format for Cvat {
    fn name(&self) -> &'static str {
        "CVAT"
    }

    fn extensions(&self) -> &'static [&'static str] {
        &["xml"]
    }

    fn read(&self, text: &str, reading: &mut Reading) -> Result<bool> {
        let Some(document) = Document::with_root("annotations", text)? else { return Ok(false) };
        let root = document.root();
        // A task or a job has one subset; in a project, each picture or track names its own.
        let task = children(root, "meta").flat_map(shapes).find(|&it| !value(it, "subset").is_empty());
        let record = |node: Node, name: &str| {
            let subset = [Some(node), task]
                .into_iter()
                .flatten()
                .map(|it| value(it, "subset"))
                .find(|it| !it.is_empty());
            let folder = subset.unwrap_or_default().to_owned();
            Record { size: xml::size(node), split: Split::named(&folder), folder, ..Record::of(name) }
        };
        let add = |reading: &mut Reading, shape: Node, label: &str| {
            if !is_yes(value(shape, "outside")) && !shape.has_tag_name("tag") {
                reading.add(
                    document.line(shape),
                    parse_box(shape).map(|rect| (label, rect, is_difficult(shape))),
                );
            }
        };
        for image in children(root, "image") {
            reading.records.push(record(image, value(image, "name")));
            shapes(image).for_each(|shape| add(reading, shape, value(shape, "label")));
        }
        for track in children(root, "track") {
            for shape in shapes(track).filter(|&shape| !value(shape, "frame").is_empty()) {
                reading.records.push(record(track, &format!("frame_{:0>6}", value(shape, "frame"))));
                add(reading, shape, value(track, "label"));
            }
        }
        Ok(true)
    }
}

fn shapes<'a, 'b>(node: Node<'a, 'b>) -> impl Iterator<Item = Node<'a, 'b>> {
    node.children().filter(Node::is_element)
}

fn parse_box(shape: Node) -> Result<Rect> {
    let numbers = |names| four(names, |name| measure(shape, name));
    let degrees = measure(shape, "rotation").unwrap_or(0.0);
    match shape.tag_name().name().to_lowercase().as_str() {
        "box" => {
            numbers(["xtl", "ytl", "xbr", "ybr"]).map(between).map(|it| rotated(it, it.center(), degrees))
        }
        "ellipse" => numbers(["cx", "cy", "rx", "ry"]).map(|numbers| ellipse(numbers, degrees)),
        "mask" => numbers(["left", "top", "width", "height"]).map(sized),
        "polygon" => bounds(value(shape, "points").split_terminator(';').map(|point| {
            let (x, y) =
                point.split_once(',').ok_or(DataError::NotShapedAs { what: "a point", wanted: "`x,y`" })?;
            Ok((number(x)?, number(y)?))
        })),
        other => no_area(other),
    }
}

fn is_difficult(shape: Node) -> bool {
    let is_mark =
        |name: &str| ["difficult", "is_crowd", "iscrowd"].iter().any(|it| it.eq_ignore_ascii_case(name));
    children(shape, "attribute").any(|it| is_mark(value(it, "name")) && is_yes(it.text().unwrap_or_default()))
}

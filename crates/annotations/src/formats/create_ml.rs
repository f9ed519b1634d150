//! Apple's Create ML: a JSON list of pictures, whose boxes are given by their middle and their size.

use ocellus_core::Result;
use serde_json::Value;

use crate::format::Format;
use crate::geometry::{centred, four};
use crate::json::{self, items, measure, plain};
use crate::reading::Reading;
use crate::record::Record;

pub struct CreateMl;

impl Format for CreateMl {
    fn name(&self) -> &'static str {
        "Create ML"
    }

    fn extensions(&self) -> &'static [&'static str] {
        &["json"]
    }

    fn read(&self, text: &str, reading: &mut Reading) -> Result<bool> {
        if !json::mentions(text, &["annotations", "annotation"])
            || !json::mentions(text, &["image", "imagefilename"])
        {
            return Ok(false);
        }
        let file: Value = json::parse(text)?;
        for image in items(&file) {
            let picture = image["image"].as_str().or(image["imagefilename"].as_str());
            let Some((picture, objects)) = picture.zip(image.get("annotations").or(image.get("annotation")))
            else {
                continue;
            };
            reading.records.push(Record::of(picture));
            reading.count(format_args!("{picture}, annotation"));
            for (number, object) in (1..).zip(items(objects)) {
                let numbers = four(["x", "y", "width", "height"], |key| measure(&object["coordinates"], key));
                let label = plain(&object["label"]);
                reading.add(number, numbers.map(|numbers| (&*label, centred(numbers), false)));
            }
        }
        Ok(!reading.records.is_empty())
    }
}

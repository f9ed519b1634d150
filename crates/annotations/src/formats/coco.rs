//! COCO: one JSON file of pictures, categories and annotations, joined by their ids.

use std::collections::HashMap;
use std::fmt;

use itertools::Itertools;
use ocellus_core::{DataError, Rect, Result};
use ocellus_dataset::Split;
use serde::Deserialize;
use serde_json::Value;

use crate::format::Format;
use crate::geometry::{four, sized};
use crate::json::{self, is_set, number, plain};
use crate::reading::Reading;
use crate::record::Record;

pub struct Coco;

impl Format for Coco {
    fn name(&self) -> &'static str {
        "COCO"
    }

    fn extensions(&self) -> &'static [&'static str] {
        &["json"]
    }

    fn read(&self, text: &str, reading: &mut Reading) -> Result<bool> {
        if text.trim_start().starts_with('[') || !json::mentions(text, &["file_name", "image_id"]) {
            return Ok(false);
        }
        let File { images: Some(images), annotations: Some(annotations), categories } = json::parse(text)?
        else {
            return Ok(false);
        };
        // COCO's captions are annotations too.
        if !annotations.is_empty() && annotations.iter().all(|it| it.bbox.is_none() && it.category.is_none())
        {
            return Ok(false);
        }
        let labels: HashMap<_, _> = categories.iter().map(|it| (Id::of(&it.id), plain(&it.name))).collect();
        let positions = images.iter().map(|image| Id::of(&image.id)).zip(0..).into_group_map();
        reading.records = images.iter().map(record).collect();
        reading.count("annotation");
        for (number, Annotation { image, category, bbox, ignored }) in (1..).zip(annotations) {
            let position = match positions.get(&image).map(Vec::as_slice) {
                Some(&[position]) => Ok(position),
                _ => Err(DataError::AmbiguousImage { id: image.to_string() }.into()),
            };
            let Some(position) = reading.keep(number, position) else { continue };
            let label = category
                .map_or_default(|id| labels.get(&id).cloned().unwrap_or_else(|| id.to_string().into()));
            let rect =
                bbox.ok_or_else(|| DataError::NotShapedAs { what: "`bbox`", wanted: "four numbers" }.into());
            reading.add_to(position, number, rect.map(|rect| (&*label, rect, ignored)));
        }
        Ok(true)
    }
}

#[derive(Deserialize)]
pub struct File {
    pub images: Option<Vec<Image>>,
    pub annotations: Option<Vec<Annotation>>,
    #[serde(default)]
    pub categories: Vec<Category>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Image {
    pub id: Value,
    pub file_name: String,
    width: Value,
    height: Value,
    /// Ours, for a set whose splits are in one file.
    split: Value,
}

/// Small, since a file may hold millions.
#[derive(Deserialize)]
#[serde(from = "WrittenAnnotation")]
pub struct Annotation {
    image: Id,
    pub category: Option<Id>,
    bbox: Option<Rect>,
    ignored: bool,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct WrittenAnnotation {
    image_id: Value,
    category_id: Value,
    bbox: Value,
    iscrowd: Value,
    ignore: Value,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Category {
    pub id: Value,
    pub name: Value,
}

/// `7`, `7.0` and `"7"` are one id.
#[derive(PartialEq, Eq, Hash)]
pub enum Id {
    Number(u64),
    Text(Box<str>),
}

impl From<WrittenAnnotation> for Annotation {
    fn from(WrittenAnnotation { image_id, category_id, bbox, iscrowd, ignore }: WrittenAnnotation) -> Self {
        let numbers = json::items(&bbox).as_array().and_then(|it: &[_; 4]| four(it.each_ref(), number).ok());
        Self {
            image: Id::of(&image_id),
            category: (!category_id.is_null()).then(|| Id::of(&category_id)),
            bbox: numbers.map(sized),
            ignored: is_set(&iscrowd) || is_set(&ignore),
        }
    }
}

impl Id {
    pub fn of(value: &Value) -> Self {
        let spelt = || plain(value).parse().ok().filter(|number: &u64| number.to_string() == plain(value));
        value.as_u64().or_else(spelt).map_or_else(|| Self::Text(plain(value).into()), Self::Number)
    }
}

impl fmt::Display for Id {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Number(number) => number.fmt(f),
            Self::Text(text) => text.fmt(f),
        }
    }
}

fn record(image: &Image) -> Record {
    let size = number(&image.width).ok().zip(number(&image.height).ok()).map(Into::into);
    Record { size, split: Split::named(&plain(&image.split)), ..Record::of(&image.file_name) }
}

//! Found boxes as a COCO data set, or as the list of results that COCO's scorer takes.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::path::Path;

use itertools::Itertools;
use ocellus_core::{At, DataError, Detection, Rect, Result};
use serde_json::{Value, json};

use crate::coco::{Coco, parse, plain};
use crate::{Detections, rounded};

/// The ids that a COCO file gives to its pictures and labels.
pub struct CocoIds {
    file: String,
    /// By the last part of their paths.
    images: HashMap<String, Vec<(String, Value)>>,
    categories: Vec<(String, Value)>,
}

/// A whole data set, as labelling tools import it, with a score in each annotation. Every one of the detector's
/// `labels` is a category, so that its id does not depend on what was found.
pub fn detections_to_coco(pictures: &[Detections], labels: &[&str]) -> String {
    let categories = labels.iter().sorted().map(|name| json!({ "id": category(labels, name), "name": name }));
    let images = (1..).zip(pictures).map(|(id, Detections { path, shape, .. })| {
        json!({ "id": id, "file_name": path, "width": shape.width, "height": shape.height })
    });
    let found = (1..)
        .zip(pictures)
        .flat_map(|(image, picture)| picture.found.iter().map(move |found| (image, found)));
    let annotations = (1..).zip(found).map(|(id, (image, found))| {
        let mut annotation = result(found, image.into(), category(labels, &found.label));
        (annotation["id"], annotation["area"], annotation["iscrowd"]) =
            (json!(id), json!(rounded(found.rect.area())), json!(0));
        annotation
    });
    let coco = json!({ "images": images.collect_vec(), "categories": categories.collect_vec(), "annotations": annotations.collect_vec() });
    format!("{coco:#}\n")
}

/// With the given `ids`, or else those of [`detections_to_coco`]. Boxes of a label that has no id are left out.
pub fn coco_results(pictures: &[Detections], labels: &[&str], ids: Option<&CocoIds>) -> Result<Value> {
    let id = |label: &str| ids.map_or_else(|| Some(category(labels, label)), |ids| ids.category(label));
    let categories: HashMap<_, _> = labels.iter().filter_map(|&label| Some((label, id(label)?))).collect();
    for label in labels.iter().filter(|label| !categories.contains_key(**label)) {
        tracing::warn!("the COCO file has no category `{label}`, so those boxes are left out");
    }
    let mut results = Vec::new();
    for (number, picture) in (1..).zip(pictures) {
        let image = ids.map_or(Ok(json!(number)), |ids| ids.image(&picture.path))?;
        let known = picture.found.iter().filter_map(|found| Some((found, categories.get(&*found.label)?)));
        results.extend(known.map(|(found, category)| result(found, image.clone(), category.clone())));
    }
    Ok(results.into())
}

fn category(labels: &[&str], label: &str) -> Value {
    json!(1 + labels.iter().filter(|&&other| other < label).count())
}

fn result(
    &Detection { rect: Rect { x, y, width, height }, score, .. }: &Detection,
    image: Value,
    category: Value,
) -> Value {
    json!({ "image_id": image, "category_id": category, "bbox": ([x, y, width, height].map(rounded)), "score": score })
}

impl CocoIds {
    pub fn read(path: &Path) -> Result<Self> {
        let (file, bytes) = (path.display().to_string(), fs::read(path).at(path.display())?);
        let Coco { images, annotations, categories } =
            ocellus_dataset::text(&bytes).and_then(|text| parse(&text)).at(&file)?;
        let images = images.ok_or_else(|| {
            DataError::NotShapedAs { what: "the file", wanted: "a COCO data set with `images`" }.at(&file)
        })?;
        let images = images.into_iter().map(|it| (name(&it.file_name), (it.file_name, it.id)));
        // Roboflow adds a category without boxes, which may have the name of another.
        let used: HashSet<_> = annotations.iter().flatten().map(|it| plain(&it.category_id)).collect();
        let categories = categories.into_iter().sorted_by_key(|it| !used.contains(&plain(&it.id)));
        Ok(Self {
            file,
            images: images.into_group_map(),
            categories: categories.map(|it| (plain(&it.name), it.id)).collect(),
        })
    }

    /// Of the one image whose path has the most of its end in common with `path`.
    pub fn image(&self, path: &str) -> Result<Value> {
        let namesakes = self.images.get(&name(path)).into_iter().flatten();
        let best = namesakes
            .max_set_by_key(|(name, _)| parts(name).zip(parts(path)).take_while(|(a, b)| a == b).count());
        let only =
            best.into_iter().exactly_one().map_err(|_| DataError::NotInCoco { file: self.file.clone() })?;
        Ok(only.1.clone())
    }

    fn category(&self, label: &str) -> Option<Value> {
        let find =
            |spell: fn(&str) -> String| self.categories.iter().find(|(name, _)| spell(name) == spell(label));
        find(str::to_owned).or_else(|| find(|name| name.trim().to_lowercase())).map(|(_, id)| id.clone())
    }
}

fn name(path: &str) -> String {
    parts(path).next().unwrap_or_default()
}

/// From the last to the first.
fn parts(path: &str) -> impl Iterator<Item = String> {
    path.rsplit(['/', '\\']).map(str::to_lowercase)
}

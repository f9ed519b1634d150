//! Found boxes as the list of results that COCO's scorer takes.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::path::Path;

use itertools::Itertools;
use ocellus_core::{At, DataError, Result};
use serde_json::{Value, json};

use super::Detections;
use super::coco::{category_ids, result};
use crate::formats::coco::{File, Id};
use crate::json::{parse, plain};

/// The ids that a COCO file gives to its pictures and labels.
pub struct CocoIds {
    file: String,
    /// By the last part of their paths.
    images: HashMap<String, Vec<(String, Value)>>,
    categories: Vec<(String, Value)>,
}

/// With the given `ids`, or else those of [`detections_to_coco`](crate::detections_to_coco). Boxes of a label that has no id are left out.
pub fn coco_results(pictures: &[Detections], labels: &[&str], ids: Option<&CocoIds>) -> Result<Value> {
    let own = category_ids(labels);
    let id = |label: &str| ids.map_or_else(|| Some(json!(own[label])), |ids| ids.category(label));
    let categories: HashMap<_, _> = labels.iter().filter_map(|&label| Some((label, id(label)?))).collect();
    for label in labels.iter().filter(|label| !categories.contains_key(**label)) {
        tracing::warn!("the COCO file has no category `{label}`, so those boxes are left out");
    }
    let mut results = Vec::new();
    for (number, picture) in (1..).zip(pictures) {
        let image = ids.map_or(Ok(json!(number)), |ids| ids.image(&picture.path))?;
        let known = picture.found.iter().filter_map(|found| Some((found, categories.get(&*found.label)?)));
        results.extend(
            known.map(|(it, category)| result(image.clone(), category.clone(), it.rect, Some(it.score))),
        );
    }
    Ok(results.into())
}

impl CocoIds {
    pub fn read(path: &Path) -> Result<Self> {
        let (file, bytes) = (path.display().to_string(), fs::read(path).at(path.display())?);
        let File { images, annotations, categories } =
            ocellus_dataset::text(&bytes).and_then(|text| parse(&text)).at(&file)?;
        let images = images.ok_or_else(|| {
            DataError::NotShapedAs { what: "the file", wanted: "a COCO data set with `images`" }.at(&file)
        })?;
        let images = images.into_iter().map(|it| (name(&it.file_name), (it.file_name, it.id)));
        // Roboflow adds a category without boxes, which may have the name of another.
        let used: HashSet<_> = annotations.into_iter().flatten().filter_map(|it| it.category).collect();
        let categories = categories.into_iter().sorted_by_key(|it| !used.contains(&Id::of(&it.id)));
        Ok(Self {
            file,
            images: images.into_group_map(),
            categories: categories.map(|it| (plain(&it.name).into_owned(), it.id)).collect(),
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

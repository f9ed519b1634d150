//! The files that a `[detectors.NAME]` table names.

use std::collections::HashMap;
use std::path::PathBuf;

use itertools::Itertools;
use ocellus_core::{ClassId, Digest, Error, Result, Sample};
use ocellus_data::{BoxSet, Unlabelled, peek, read_boxes};
use ocellus_detect::{Material, Photo};
use rayon::prelude::*;

use super::{TestSet, left_out};
use crate::Pipeline;

const DEFAULT_LABEL: &str = "object";

pub struct Inputs {
    label: String,
    boxes: Option<BoxSet>,
    crops: Option<Unlabelled>,
    backgrounds: Option<Unlabelled>,
    test: Option<BoxSet>,
}

impl Inputs {
    pub fn open(pipeline: &Pipeline, name: &str) -> Result<Self> {
        let settings = &pipeline.file.detectors[name];
        let path = |key: &str, written: &Option<PathBuf>, what: &str| {
            written
                .as_ref()
                .map(|written| pipeline.existing(&["detectors", name, key], written, what, None))
                .transpose()
        };
        let boxed =
            |key, written| path(key, written, "pictures with boxes")?.as_deref().map(read_boxes).transpose();
        let plain = |key, written| path(key, written, key)?.as_deref().map(Unlabelled::open).transpose();
        Ok(Self {
            label: settings.label.clone().unwrap_or_else(|| DEFAULT_LABEL.into()),
            boxes: boxed("boxes", &settings.boxes)?,
            crops: plain("crops", &settings.crops)?,
            backgrounds: plain("backgrounds", &settings.backgrounds)?,
            test: boxed("test", &settings.test)?,
        })
    }

    /// The hash of all that the detector learns from.
    pub fn digest(&self) -> Digest {
        let boxes = self.boxes.as_ref().map(|set| (&set.dataset.classes, &set.dataset.train));
        let plain = [&self.crops, &self.backgrounds].map(|plain| plain.as_ref().map(|plain| &plain.pictures));
        Digest::of_value(&(boxes, plain, self.remarks()))
    }

    /// A sentence for each training source with pictures that cannot be read.
    pub fn remarks(&self) -> Vec<String> {
        let boxed = self.boxes.iter().map(|set| (&set.source, &set.dataset.skipped));
        let plain =
            [&self.crops, &self.backgrounds].into_iter().flatten().map(|it| (&it.source, &it.skipped));
        boxed.chain(plain).filter_map(|(source, skipped)| left_out(source, skipped)).collect()
    }

    pub fn test_set(&self) -> Option<TestSet<'_>> {
        let given = self.boxes.as_ref().filter(|set| set.dataset.test_given);
        self.test.as_ref().or(given).map(TestSet::of)
    }

    pub fn material(&self) -> Result<Material<'_>> {
        let mut material = match &self.boxes {
            Some(set) => boxed_material(set)?,
            None => Material { labels: vec![self.label.clone()], photos: Vec::new() },
        };
        // Copies of a file share a group, and so a side of the split.
        let first = material.photos.iter().map(|photo| photo.sample.group + 1).max().unwrap_or(0);
        let mut groups = HashMap::new();
        for (plain, is_crop) in [(&self.crops, true), (&self.backgrounds, false)] {
            let Some(Unlabelled { source, pictures, .. }) = plain else { continue };
            for (path, digest, shape) in pictures.iter().cloned() {
                let next = first + groups.len() as u32;
                let group = *groups.entry(digest).or_insert(next);
                let sample = Sample { path, digest, class: ClassId(0), group, boxes: Vec::new() };
                material.photos.push(Photo { source, sample, shape, is_crop });
            }
        }
        Ok(material)
    }
}

/// The training split, with the labels that it has an object of.
fn boxed_material(BoxSet { source, dataset, .. }: &BoxSet) -> Result<Material<'_>> {
    let counted = dataset.train.iter().flat_map(|sample| &sample.boxes).filter(|object| !object.ignored);
    let classes = counted.map(|object| object.class).unique().sorted().collect_vec();
    if classes.is_empty() {
        return Err(Error::new("no training picture has a box that counts")
            .remedy("draw boxes, and mark only some of them as difficult or crowd")
            .at(source.path().display()));
    }
    let photo = |sample: &Sample| {
        let mut sample = sample.clone();
        sample.boxes.retain_mut(|object| {
            classes.binary_search(&object.class).map(|index| object.class = ClassId::new(index)).is_ok()
        });
        Ok(Photo { source, shape: peek(&source.read(&sample.path)?)?, sample, is_crop: false })
    };
    let labels = classes.iter().map(|class| dataset.classes[class.index()].clone()).collect();
    Ok(Material { labels, photos: dataset.train.par_iter().map(photo).collect::<Result<_>>()? })
}

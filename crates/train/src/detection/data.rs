//! The pictures that a detector learns from and is tested on.

use std::collections::HashMap;
use std::path::PathBuf;

use itertools::Itertools;
use ocellus_annotations::BoxSet;
use ocellus_artifact::Cache;
use ocellus_core::{
    Annotation, ClassId, DataError, Detection, Digest, Picture, Result, Sample, Shape, Skipped,
};
use ocellus_dataset::{Facts, Source, Unlabelled};
use ocellus_metrics::{Advice, Judged};
use ocellus_picture::decode;

#[derive(Default)]
pub struct DetectionData {
    pub boxes: Option<BoxSet>,
    pub crops: Option<Unlabelled>,
    pub backgrounds: Option<Unlabelled>,
    /// In place of the test split of `boxes`.
    pub test: Option<BoxSet>,
}

/// A picture in which every object has its box; a background has none.
pub struct Example<'a> {
    pub source: &'a Source,
    pub sample: Sample,
    pub shape: Shape,
    pub is_crop: bool,
}

impl DetectionData {
    /// Reads what is at the paths of the boxes, the crops, the backgrounds and the test pictures.
    pub fn open([boxes, crops, backgrounds, test]: [Option<PathBuf>; 4], cache: &dyn Cache) -> Result<Self> {
        let boxed = |path: Option<PathBuf>| {
            path.map(|path| BoxSet::open(&path, cache).map(BoxSet::warned)).transpose()
        };
        let plain = |path: Option<PathBuf>| path.map(|path| Unlabelled::open(&path, cache)).transpose();
        let (boxes, test) = (boxed(boxes)?, boxed(test)?);
        Ok(Self { boxes, crops: plain(crops)?, backgrounds: plain(backgrounds)?, test })
    }

    /// The hash of all that the detector learns from.
    pub fn digest(&self) -> Digest {
        let boxes = self.boxes.as_ref().map(|set| (&set.dataset.classes, &set.dataset.train));
        let plain = self.plain().map(|(set, is_crop)| {
            (is_crop, set.pictures.iter().map(|(path, facts)| (path, facts.digest)).collect_vec())
        });
        Digest::of_value(&(boxes, plain.collect_vec(), self.unreadable()))
    }

    /// The pictures with boxes to test on, if there are any.
    pub fn test_set(&self) -> Option<&BoxSet> {
        self.test.as_ref().or(self.boxes.as_ref().filter(|set| set.dataset.test_given))
    }

    /// For each training source with pictures that cannot be read.
    pub(crate) fn unreadable(&self) -> Vec<Advice> {
        let boxed = self.boxes.iter().map(|set| (&set.source, &set.dataset.skipped));
        let plain = self.plain().map(|(set, _)| (&set.source, &set.skipped));
        boxed.chain(plain).filter_map(|(source, skipped)| unreadable(source, skipped)).collect()
    }

    /// The labels that have an object in the training split, and the training pictures. `label` is that of crops.
    pub(crate) fn examples(&self, label: &str) -> Result<(Vec<String>, Vec<Example<'_>>)> {
        let (labels, mut examples) =
            self.boxes.as_ref().map_or(Ok((vec![label.into()], Vec::new())), boxed_examples)?;
        // Copies of a file share a group, and so a side of the split.
        let first = examples.iter().map(|example| example.sample.group + 1).max().unwrap_or(0);
        let mut groups = HashMap::new();
        for (Unlabelled { source, pictures, .. }, is_crop) in self.plain() {
            for (path, Facts { digest, fingerprint }) in pictures {
                let (next, shape, class) = (first + groups.len() as u32, fingerprint.shape, ClassId(0));
                let whole = Annotation { rect: shape.bounds(), class, ignored: false };
                let boxes = Vec::from_iter(is_crop.then_some(whole));
                let group = *groups.entry(digest).or_insert(next);
                let sample = Sample { path: path.clone(), digest: *digest, class, group, boxes };
                examples.push(Example { source, sample, shape, is_crop });
            }
        }
        Ok((labels, examples))
    }

    fn plain(&self) -> impl Iterator<Item = (&Unlabelled, bool)> {
        self.crops.iter().map(|set| (set, true)).chain(self.backgrounds.iter().map(|set| (set, false)))
    }
}

fn boxed_examples(BoxSet { source, dataset, facts, .. }: &BoxSet) -> Result<(Vec<String>, Vec<Example<'_>>)> {
    let counted = dataset.train.iter().flat_map(|sample| &sample.boxes).filter(|object| !object.ignored);
    let classes = counted.map(|object| object.class).unique().sorted().collect_vec();
    (!classes.is_empty()).ok_or_else(|| DataError::NoObjects.at(source.path().display()))?;
    let example = |(mut sample, facts): (Sample, &Facts)| {
        sample.boxes.retain_mut(|object| {
            classes.binary_search(&object.class).map(|index| object.class = ClassId::new(index)).is_ok()
        });
        Example { source, sample, shape: facts.fingerprint.shape, is_crop: false }
    };
    let labels = classes.iter().map(|class| dataset.classes[class.index()].clone()).collect();
    Ok((labels, dataset.train.iter().cloned().zip(facts).map(example).collect()))
}

pub fn unreadable(source: &Source, skipped: &[Skipped]) -> Option<Advice> {
    (!skipped.is_empty())
        .then(|| Advice::Unreadable { source: source.name().into(), pictures: skipped.to_vec() })
}

impl Example<'_> {
    pub fn picture(&self) -> Result<Picture> {
        let path = &self.sample.path;
        let picture = self.source.read(path).and_then(|bytes| decode(&bytes));
        picture.map_err(|error| error.at(self.source.locate(path)))
    }

    /// What was `found` in the picture, held against its objects.
    pub fn judge(&self, found: Vec<Detection>, labels: &[String], iou: f64) -> Judged {
        Judged::new(self.shape, found, &self.sample.boxes, labels, iou)
    }
}

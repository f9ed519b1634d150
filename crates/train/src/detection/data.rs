//! The pictures that a detector learns from and is tested on.

use std::path::PathBuf;

use itertools::Itertools;
use ocellus_annotations::BoxSet;
use ocellus_artifact::Cache;
use ocellus_core::{
    Annotation, ClassId, DataError, Detection, Digest, GroupSummary, Picture, Result, Sample, Shape, Skipped,
};
use ocellus_dataset::{Clue, Entry, Facts, Grouping, Groups, Source, Split, Unlabelled};
use ocellus_metrics::{Advice, Judged};
use ocellus_picture::{load, with_range};

#[derive(Default)]
pub struct DetectionData {
    pub boxes: Option<BoxSet>,
    pub crops: Option<Unlabelled>,
    pub backgrounds: Option<Unlabelled>,
    /// In place of the test split of `boxes`.
    pub test: Option<BoxSet>,
    pub grouping: Grouping,
}

/// A picture in which every object has its box; a background has none.
pub struct Example<'a> {
    pub source: &'a Source,
    pub sample: Sample,
    pub shape: Shape,
    pub is_crop: bool,
    /// The detector's, for a picture of more than eight bits.
    pub range: Option<[f64; 2]>,
}

impl DetectionData {
    /// Reads what is at the paths of the boxes, the crops, the backgrounds and the test pictures.
    pub fn open(
        [boxes, crops, backgrounds, test]: [Option<PathBuf>; 4],
        grouping: Grouping,
        cache: &dyn Cache,
    ) -> Result<Self> {
        let boxed = |path: Option<PathBuf>| {
            path.map(|path| BoxSet::open(&path, grouping, cache).map(BoxSet::warned)).transpose()
        };
        let plain = |path: Option<PathBuf>| path.map(|path| Unlabelled::open(&path, cache)).transpose();
        let (boxes, test) = (boxed(boxes)?, boxed(test)?);
        Ok(Self { boxes, crops: plain(crops)?, backgrounds: plain(backgrounds)?, test, grouping })
    }

    /// The hash of all that the detector learns from.
    pub fn digest(&self) -> Digest {
        let boxes = self.boxes.as_ref().map(|set| (&set.dataset.classes, &set.dataset.train));
        let plain = self.plain().map(|(set, is_crop)| {
            (is_crop, set.pictures.iter().map(|(path, facts)| (path, facts.digest)).collect_vec())
        });
        Digest::of_value(&(boxes, plain.collect_vec(), self.unreadable(), self.grouping))
    }

    /// How many pictures there are to train and to test on.
    pub fn picture_count(&self) -> usize {
        let boxed = self.boxes.iter().chain(&self.test).map(|set| set.pictures.len());
        boxed.chain(self.plain().map(|(set, _)| set.pictures.len())).sum()
    }

    /// Of the pictures with boxes.
    pub(crate) fn groups(&self) -> GroupSummary {
        self.boxes.as_ref().map_or_default(|set| set.dataset.groups.clone())
    }

    /// That of the objects' pictures, or else of the backgrounds.
    pub(crate) fn range(&self) -> Option<[f64; 2]> {
        self.boxes.as_ref().and_then(|set| set.dataset.range).or(self.plain().find_map(|(set, _)| set.range))
    }

    /// For each picture of a separate test set, whether it is related to a training picture.
    pub(crate) fn related_test_pictures(&self) -> Vec<bool> {
        let Some((training, test)) = self.boxes.as_ref().zip(self.test.as_ref()) else { return Vec::new() };
        let (count, tested) = (training.dataset.train.len(), test.pictures.len() - test.test_samples().len());
        let clues = [&training.clues()[..count], &test.clues()[tested..]].concat();
        Groups::new(&clues, count, &training.dataset.classes, self.grouping).test_seen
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
        let (labels, mut examples) = self
            .boxes
            .as_ref()
            .map_or(Ok((vec![label.into()], Vec::new())), |set| boxed_examples(set, self.range()))?;
        for (Unlabelled { source, pictures, .. }, is_crop) in self.plain() {
            let first = examples.iter().map(|example| example.sample.group + 1).max().unwrap_or(0);
            let entries =
                pictures.iter().map(|(path, _)| Entry::unlabelled(path, Split::Train)).collect_vec();
            let clues =
                entries.iter().zip(pictures).map(|(entry, (_, facts))| Clue { entry, facts }).collect_vec();
            let groups = Groups::new(&clues, clues.len(), &[], self.grouping).numbers;
            for ((path, facts), group) in pictures.iter().zip(groups) {
                let (shape, class) = (facts.fingerprint.shape, ClassId(0));
                let whole = Annotation { rect: shape.bounds(), class, ignored: false };
                let boxes = Vec::from_iter(is_crop.then_some(whole));
                let sample =
                    Sample { path: path.clone(), digest: facts.digest, class, group: first + group, boxes };
                examples.push(Example { source, sample, shape, is_crop, range: self.range() });
            }
        }
        Ok((labels, examples))
    }

    fn plain(&self) -> impl Iterator<Item = (&Unlabelled, bool)> {
        self.crops.iter().map(|set| (set, true)).chain(self.backgrounds.iter().map(|set| (set, false)))
    }
}

fn boxed_examples(
    BoxSet { source, dataset, pictures, .. }: &BoxSet,
    range: Option<[f64; 2]>,
) -> Result<(Vec<String>, Vec<Example<'_>>)> {
    let counted = dataset.train.iter().flat_map(|sample| &sample.boxes).filter(|object| !object.ignored);
    let classes = counted.map(|object| object.class).unique().sorted().collect_vec();
    (!classes.is_empty()).ok_or_else(|| DataError::NoObjects.at(source.path().display()))?;
    let example = |(mut sample, (_, facts)): (Sample, &(Entry, Facts))| {
        sample.boxes.retain_mut(|object| {
            classes.binary_search(&object.class).map(|index| object.class = ClassId::new(index)).is_ok()
        });
        Example { source, sample, shape: facts.fingerprint.shape, is_crop: false, range }
    };
    let labels = classes.iter().map(|class| dataset.classes[class.index()].clone()).collect();
    Ok((labels, dataset.train.iter().cloned().zip(pictures).map(example).collect()))
}

pub fn unreadable(source: &Source, skipped: &[Skipped]) -> Option<Advice> {
    (!skipped.is_empty())
        .then(|| Advice::Unreadable { source: source.name().into(), pictures: skipped.to_vec() })
}

pub fn picture(source: &Source, path: &str, range: Option<[f64; 2]>) -> Result<Picture> {
    let picture = source.read(path).and_then(|bytes| load(&bytes, &with_range(&[], range)));
    picture.map_err(|error| error.at(source.locate(path)))
}

impl Example<'_> {
    pub fn picture(&self) -> Result<Picture> {
        picture(self.source, &self.sample.path, self.range)
    }

    /// What was `found` in the picture, held against its objects.
    pub fn judge(&self, found: Vec<Detection>, labels: &[String], iou: f64) -> Judged {
        Judged::new(self.shape, found, &self.sample.boxes, labels, iou)
    }
}

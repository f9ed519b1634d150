//! The data that a pipeline names, opened.

use std::path::PathBuf;

use indexmap::IndexMap;
use ocellus_annotations::BoxSet;
use ocellus_artifact::Cache;
use ocellus_core::{Dataset, Digest, Rect, Result};
use ocellus_dataset::{Grouping, InspectionSet, Source};
use ocellus_train::{AnomalyPlan, DetectionData, DetectorPlan};

use crate::pipeline::Pipeline;

#[derive(Default)]
pub struct Inputs {
    /// Of the classifiers, if any is to run.
    pub source: Option<Source>,
    pub detectors: IndexMap<String, DetectionData>,
    pub anomalies: IndexMap<String, InspectionSet>,
    pub scans: IndexMap<String, ScanData>,
}

impl Pipeline {
    pub(crate) fn source_path(&self) -> Result<Option<PathBuf>> {
        let data = self.file.data.as_ref().filter(|_| !self.models.is_empty());
        let what = "the data (a folder or a zip with a folder per class, or a CSV of path and label)";
        data.map(|data| self.existing(&["data", "source"], &data.source, what, data.url.as_deref()))
            .transpose()
    }

    pub(crate) fn inputs(&self, cache: &dyn Cache) -> Result<Inputs> {
        let videos = self.file.data.as_ref().is_some_and(|data| data.videos);
        let source = self.source_path()?.map(|path| Source::open(&path)?.with_videos(videos)).transpose()?;
        let mut inputs = Inputs { source, ..Inputs::default() };
        for (name, DetectorPlan { settings, .. }) in &self.detectors {
            let path = |key, written: &Option<PathBuf>, what| {
                let keys = ["detectors", name, key];
                written.as_ref().map(|written| self.existing(&keys, written, what, None)).transpose()
            };
            let paths = [
                path("boxes", &settings.boxes, "pictures with boxes")?,
                path("crops", &settings.crops, "crops")?,
                path("backgrounds", &settings.backgrounds, "backgrounds")?,
                path("test", &settings.test, "pictures with boxes")?,
            ];
            inputs.detectors.insert(name.clone(), DetectionData::open(paths, settings.group, cache)?);
        }
        for (name, AnomalyPlan { settings, .. }) in &self.anomalies {
            let source = Source::open(&self.existing(
                &["anomalies", name, "good"],
                &settings.good,
                "good pictures",
                None,
            )?)?
            .with_videos(settings.videos)?;
            inputs.anomalies.insert(name.clone(), InspectionSet::open(source, settings.reading(), cache)?);
        }
        for (name, settings) in self.file.scans.iter().filter(|(name, _)| self.wants(name)) {
            let existing = |key, path, what| self.existing(&["scans", name, key], path, what, None);
            let images = Source::open(&existing("images", &settings.images, "the pictures to scan")?)?;
            let truth =
                settings.truth.as_ref().map(|it| existing("truth", it, "the true boxes")).transpose()?;
            let truth = truth.map(|path| BoxSet::open(&path, Grouping::None, cache)).transpose()?;
            inputs
                .scans
                .insert(name.clone(), ScanData { images, truth: truth.map(|it| it.warned().dataset) });
        }
        Ok(inputs)
    }
}

/// The files that a scan reads.
pub struct ScanData {
    pub images: Source,
    pub truth: Option<Dataset>,
}

impl ScanData {
    pub fn digest(&self) -> Result<Digest> {
        let picture = |path: &String| Ok((path.clone(), Digest::of(&self.images.read(path)?)));
        let pictures: Vec<_> = self.images.pictures().iter().map(picture).collect::<Result<_>>()?;
        Ok(Digest::of_value(&(pictures, &self.truth)))
    }

    /// Pictures are matched by content, so the two settings may spell their paths differently.
    pub fn truth_of(&self, picture: Digest) -> Vec<Rect> {
        let mut samples = self.truth.iter().flat_map(|truth| truth.train.iter().chain(&truth.test));
        let boxes =
            samples.find(|sample| sample.digest == picture).into_iter().flat_map(|sample| &sample.boxes);
        boxes.map(|object| object.rect).collect()
    }
}

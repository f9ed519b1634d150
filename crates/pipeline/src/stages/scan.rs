//! `scan:NAME`: one model slid over pictures at one scale.

use itertools::Itertools;
use ocellus_artifact::Artifact;
use ocellus_core::results::{ScanExhibit, ScanResults};
use ocellus_core::{Dataset, Digest, Error, Rect, Result};
use ocellus_data::Source;
use ocellus_detect::Scan;
use serde::{Deserialize, Serialize};

use super::model;
use crate::Pipeline;
use crate::graph::Task;
use crate::run::Run;

/// Every picture is counted, and this many are shown.
const MOST_SHOWN: usize = 8;

#[derive(Serialize, Deserialize)]
pub struct Scanned {
    pub results: ScanResults,
    pub exhibits: Vec<ScanExhibit>,
}

impl Artifact for Scanned {
    const KIND: &'static str = "scan";
}

pub fn scan(run: &Run, name: &str) -> Result<Scanned> {
    run.stage(Task::Scan(name.to_owned()), || {
        let settings = &run.pipeline.file.scans[name];
        let inputs = Inputs::open(run.pipeline, name)?;
        let classifier = model::classifier(run, &settings.model)?;
        let mut results =
            ScanResults { model: settings.model.clone(), step: settings.step, ..ScanResults::default() };
        let mut exhibits = Vec::new();
        for path in inputs.images.pictures() {
            let place = |error: Error| error.at(inputs.images.locate(path));
            let bytes = inputs.images.read(path)?;
            let picture = ocellus_data::decode(&bytes).map_err(place)?;
            let scan = Scan::new(&classifier, &picture, settings.step).map_err(place)?;
            let (detections, truth) = (scan.detections(), inputs.truth_of(Digest::of(&bytes)));
            results.windows += scan.windows();
            results.positive_windows += detections.len();
            if inputs.truth.is_some() {
                *results.objects.get_or_insert(0) += truth.len();
                *results.found.get_or_insert(0) += scan.found(&truth);
                *results.false_alarms.get_or_insert(0) += scan.false_alarms(&truth);
            }
            if exhibits.len() < MOST_SHOWN {
                exhibits.push(ScanExhibit {
                    path: path.clone(),
                    picture,
                    map: scan.map(),
                    detections,
                    truth,
                });
            }
        }
        Ok(Scanned { results, exhibits })
    })
}

/// The files that a scan reads.
pub struct Inputs {
    images: Source,
    truth: Option<Dataset>,
}

impl Inputs {
    pub fn open(pipeline: &Pipeline, name: &str) -> Result<Self> {
        let settings = &pipeline.file.scans[name];
        let existing = |key, path, what| pipeline.existing(&["scans", name, key], path, what, None);
        let images = Source::open(&existing("images", &settings.images, "the pictures to scan")?)?;
        let truth =
            settings.truth.as_ref().map(|path| existing("truth", path, "the true boxes")).transpose()?;
        let truth = truth.map(|path| ocellus_data::read_boxes(&path)).transpose()?;
        Ok(Self { images, truth: truth.map(|boxes| boxes.dataset) })
    }

    pub fn digest(&self) -> Result<Digest> {
        let picture = |path: &String| Ok((path.clone(), Digest::of(&self.images.read(path)?)));
        let pictures: Vec<_> = self.images.pictures().iter().map(picture).collect::<Result<_>>()?;
        Ok(Digest::of_value(&(pictures, &self.truth)))
    }

    /// Pictures are matched by content, so the two settings may spell their paths differently.
    fn truth_of(&self, picture: Digest) -> Vec<Rect> {
        let mut samples = self.truth.iter().flat_map(|truth| truth.train.iter().chain(&truth.test));
        let boxes =
            samples.find(|sample| sample.digest == picture).into_iter().flat_map(|sample| &sample.boxes);
        boxes.map(|object| object.rect).collect_vec()
    }
}

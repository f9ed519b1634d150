//! `scan:NAME`: one model slid over pictures at one scale.

use ocellus_core::{Digest, Error, Result, ScanFigure, ScanResults};
use ocellus_detect::Scan;
use ocellus_picture::{load, with_range};
use serde::{Deserialize, Serialize};

use super::task::classifier;
use crate::graph::StageId;
use crate::run::Run;

/// Every picture is counted, and this many are shown.
const MOST_SHOWN: usize = 8;

#[derive(Serialize, Deserialize)]
pub struct Scanned {
    pub results: ScanResults,
    pub figures: Vec<ScanFigure>,
}
ocellus_artifact::artifact!(Scanned, "scan");

pub fn scan(run: &Run, name: &str) -> Result<Scanned> {
    run.stage(StageId::Scan(name.to_owned()), || {
        let settings = &run.pipeline.file.scans[name];
        let inputs = &run.inputs.scans[name];
        let classifier = classifier(run, &settings.model)?;
        let mut results =
            ScanResults { model: settings.model.clone(), step: settings.step, ..ScanResults::default() };
        let mut figures = Vec::new();
        for path in inputs.images.pictures() {
            let place = |error: Error| error.at(inputs.images.locate(path));
            let bytes = inputs.images.read(path)?;
            let picture = load(&bytes, &with_range(&[], classifier.range())).map_err(place)?;
            let scan = Scan::new(&classifier, &picture, settings.step).map_err(place)?;
            let (detections, truth) = (scan.detections(), inputs.truth_of(Digest::of(&bytes)));
            results.windows += scan.windows();
            results.positive_windows += detections.len();
            if inputs.truth.is_some() {
                *results.objects.get_or_insert(0) += truth.len();
                *results.found.get_or_insert(0) += scan.found(&truth);
                *results.false_alarms.get_or_insert(0) += scan.false_alarms(&truth);
            }
            if figures.len() < MOST_SHOWN {
                figures.push(ScanFigure { path: path.clone(), picture, map: scan.map(), detections, truth });
            }
        }
        Ok(Scanned { results, figures })
    })
}

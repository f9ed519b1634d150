//! A detector's figures, galleries and advice, from what it found in pictures with known boxes.

use std::collections::HashSet;

use itertools::Itertools;
use ocellus_annotations::BoxSet;
use ocellus_artifact::{Cache, ModelFile};
use ocellus_core::results::{DetectionMetrics, DetectorResults, ModelFigures};
use ocellus_core::{DataError, Detection, Error, Registry, Result, Sample};
use ocellus_detect::{Detector, Sought};
use ocellus_metrics::{Advice, Judged, detection_metrics, diagnosis};

use super::data::{Example, unreadable};
use super::galleries::{galleries, unlabelled};
use crate::{Assessment, Context, Predictions, TaskResults};

/// With fewer objects, a figure is worth a warning.
const FEW_OBJECTS: usize = 30;

/// A saved detector, or a classifier as one, on the test split of `set` or on all of it.
pub fn evaluate_detector(
    file: &ModelFile,
    set: &BoxSet,
    sought: Sought,
    iou: f64,
    context: Context,
) -> Result<Assessment> {
    let mut assessment = on_test_set(file, set, &[], sought, iou, context.registry, None)?;
    assessment.results.groups = set.dataset.groups.clone();
    Ok(assessment.of_task(TaskResults::Detector))
}

/// `related` may say of each picture that it is related to a training picture outside the set.
pub fn on_test_set(
    file: &ModelFile,
    set: &BoxSet,
    related: &[bool],
    sought: Sought,
    iou: f64,
    registry: &Registry,
    cache: Option<&dyn Cache>,
) -> Result<Assessment<DetectorResults>> {
    let (detector, source, samples) =
        (Detector::load(&file.root, registry)?, &set.source, set.test_samples());
    detector.check(sought)?;
    let known = detector.labels();
    let (labels, renaming) = labels_for(&set.dataset.classes, &known)?;
    let outcomes = detector.detect_each_cached(samples, |sample| source.read(&sample.path), sought, cache);
    let example = |(mut sample, outcome): (Sample, Result<_>)| {
        let (shape, found) = outcome.map_err(|error: Error| error.at(source.locate(&sample.path)))?;
        sample.boxes.retain(|object| known.contains(&labels[object.class.index()].as_str()));
        Ok((Example { source, sample, shape, is_crop: false, range: detector.range() }, found))
    };
    let (examples, found): (Vec<_>, Vec<_>) =
        samples.iter().cloned().zip(outcomes).map(example).collect::<Result<_>>()?;
    let known =
        set.dataset.train.iter().chain(&set.dataset.test).filter(|sample| file.has_seen(sample.digest));
    let known: HashSet<_> = known.map(|sample| sample.group).collect();
    let is_seen =
        |(at, sample): (usize, &Sample)| known.contains(&sample.group) || related.get(at) == Some(&true);
    let seen = samples.iter().enumerate().map(is_seen).collect_vec();
    let predictions = BoxPredictions::new(examples.iter().zip(found), &labels, iou, true);
    let mut assessment = predictions.assess(&seen)?;
    let new = samples.iter().positions(|sample| !file.has_seen(sample.digest)).collect_vec();
    if new.len() < samples.len() {
        let results = &mut assessment.results;
        results.with_repeats =
            std::mem::replace(&mut results.test, (!new.is_empty()).then(|| predictions.metrics(&new)));
        results.test_unseen.take_if(|unseen| unseen.pictures == new.len());
    }
    assessment.advice.splice(..0, renaming.into_iter().chain(unreadable(source, &set.dataset.skipped)));
    Ok(assessment)
}

/// What a detector that has the `known` labels calls each class of the boxes, and a note if that is not the same.
fn labels_for(classes: &[String], known: &[&str]) -> Result<(Vec<String>, Option<Advice>)> {
    let unknown = classes.iter().filter(|class| !known.contains(&class.as_str())).cloned().collect_vec();
    let known = known.iter().map(ToString::to_string).collect_vec();
    match (&known[..], &unknown[..]) {
        (_, []) => Ok((classes.to_vec(), None)),
        ([ours], [theirs]) if classes.len() == 1 => {
            Ok((known.clone(), Some(Advice::LabelTakenAs { ours: ours.clone(), theirs: theirs.clone() })))
        }
        _ if unknown.len() == classes.len() => Err(DataError::OtherLabels { known, found: unknown }.into()),
        _ => Ok((classes.to_vec(), Some(Advice::UnknownLabels(unknown)))),
    }
}

/// What a detector found in some pictures.
pub struct BoxPredictions<'a> {
    pictures: Vec<(&'a Example<'a>, Judged)>,
    iou: f64,
    /// Whether they are test pictures, and not held-out ones.
    is_test: bool,
}

impl<'a> BoxPredictions<'a> {
    pub fn new(
        found: impl Iterator<Item = (&'a Example<'a>, Vec<Detection>)>,
        labels: &[String],
        iou: f64,
        is_test: bool,
    ) -> Self {
        let pictures = found.map(|(example, found)| (example, example.judge(found, labels, iou)));
        Self { pictures: pictures.collect(), iou, is_test }
    }
}

impl Predictions for BoxPredictions<'_> {
    type Metrics = DetectionMetrics;
    type Results = DetectorResults;

    fn metrics(&self, positions: &[usize]) -> DetectionMetrics {
        detection_metrics(
            &positions
                .iter()
                .map(|&at| (&self.pictures[at].1, self.pictures[at].0.sample.group))
                .collect_vec(),
            self.iou,
        )
    }

    fn describe(
        &self,
        test: Option<DetectionMetrics>,
        test_unseen: Option<DetectionMetrics>,
        seen: &[bool],
    ) -> Result<Assessment<DetectorResults>> {
        let objects = test_unseen
            .as_ref()
            .or(test.as_ref())
            .map(|test| test.objects)
            .filter(|&objects| objects < FEW_OBJECTS);
        let few = objects.map(|objects| Advice::FewObjects { objects, is_test: self.is_test });

        let unlabelled =
            Some(unlabelled(&self.pictures).len()).filter(|&count| count > 0).map(Advice::UnlabelledObjects);
        let next = test_unseen.as_ref().or(test.as_ref()).map_or_default(diagnosis::on_boxes);
        Ok(Assessment {
            results: DetectorResults { test, test_unseen, ..DetectorResults::default() },
            figures: ModelFigures { galleries: galleries(&self.pictures)?, ..ModelFigures::default() },
            advice: Advice::on_repeats(seen).into_iter().chain(few).chain(unlabelled).chain(next).collect(),
        })
    }
}

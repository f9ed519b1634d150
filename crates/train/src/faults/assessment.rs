//! A fault finder's figures and advice, from what it said of pictures that are known to be good or faulty.

use std::collections::HashSet;

use itertools::Itertools;
use ocellus_anomaly::{FaultFinder, Inspection};
use ocellus_artifact::{Cache, ModelFile};
use ocellus_core::{AnomalyMetrics, AnomalyResults, ModelFigures, Picture, Result, Shape};
use ocellus_dataset::{InspectionSet, Specimen};
use ocellus_metrics::{Advice, Inspected, PixelCounts, anomaly_metrics};
use rayon::prelude::*;
use serde_json::json;

use super::galleries::beside_good_pictures;
use super::inspect::inspect;
use crate::detection::unreadable;
use crate::{Assessment, Predictions, TaskResults};

/// A kind of fault of which fewer are found is worth a mention.
const POOR_RECALL: f64 = 0.5;

/// A saved fault finder on the test split of `set`, or on all of it if that has no good pictures.
pub fn evaluate_fault_finder(file: &ModelFile, set: &InspectionSet, cache: &dyn Cache) -> Result<Assessment> {
    let has_split = set.test.iter().any(|it| it.fault.is_none());
    let tested = set.train.iter().filter(|_| !has_split).chain(&set.test).collect_vec();
    Ok(on_test_set(file, set, &tested, cache)?.of_task(TaskResults::FaultFinder))
}

/// The very files that the model was trained on are left out.
pub fn on_test_set(
    file: &ModelFile,
    set: &InspectionSet,
    tested: &[&Specimen],
    cache: &dyn Cache,
) -> Result<Assessment<AnomalyResults>> {
    let finder = &FaultFinder::load(&file.root)?;
    let specimens = tested.iter().copied().filter(|it| !file.has_seen(it.sample.digest)).collect_vec();
    let inspections = inspect(finder, set, &specimens, cache)?;
    let pictures = specimens.par_iter().zip(&inspections).map(|(it, inspection)| {
        let (fault, pixels) = (it.fault.as_deref(), pixel_counts(set, it, inspection)?);
        Ok(Inspected { anomaly: inspection.anomaly, fault, group: it.sample.group, pixels })
    });
    let predictions = FaultPredictions {
        pictures: pictures.collect::<Result<_>>()?,
        rate: json!(file.about)["false_alarm_rate"].as_f64(),
    };
    let known = set.train.iter().chain(&set.test).filter(|it| file.has_seen(it.sample.digest)).collect_vec();
    let groups: HashSet<_> = known.iter().map(|it| it.sample.group).collect();
    let mut assessment =
        predictions.assess(&specimens.iter().map(|it| groups.contains(&it.sample.group)).collect_vec())?;

    let good = if known.is_empty() {
        specimens.iter().copied().filter(|it| it.fault.is_none()).collect()
    } else {
        known
    };
    let inspected = specimens.iter().copied().zip(&inspections).collect_vec();
    assessment.figures.neighbours = beside_good_pictures(set, finder.range, inspected, &good)?;
    assessment.results.groups = set.groups.clone();
    let only_repeats = (specimens.is_empty() && !tested.is_empty()).then_some(Advice::OnlyRepeats);
    assessment.advice.splice(..0, only_repeats.into_iter().chain(unreadable(&set.source, &set.skipped)));
    Ok(assessment)
}

fn pixel_counts(
    set: &InspectionSet,
    specimen: &Specimen,
    inspection: &Inspection,
) -> Result<Option<PixelCounts>> {
    if set.test.iter().all(|it| it.mask.is_none()) || specimen.fault.is_some() != specimen.mask.is_some() {
        return Ok(None);
    }
    let mask = specimen.mask.as_ref().map(|path| set.picture(path, None)).transpose()?;
    let Shape { width, height, .. } = mask.as_ref().map_or(inspection.shape, |mask| mask.shape);
    let is_faulty = mask.as_ref().map_or_default(marked).into_iter().chain(std::iter::repeat(false));
    Ok(Some(PixelCounts::new(inspection.map.resized(width, height).values.into_iter().zip(is_faulty))))
}

/// A mask is either white on black, perhaps with soft edges, or holds the small numbers of classes.
fn marked(mask: &Picture) -> Vec<bool> {
    let bytes = mask.bytes();
    let least = if bytes.iter().any(|&value| value >= 128) { 128 } else { 1 };
    bytes.chunks(mask.shape.channels).map(|pixel| pixel.iter().any(|&value| value >= least)).collect()
}

struct FaultPredictions<'a> {
    pictures: Vec<Inspected<'a>>,
    /// Of false alarms, as the threshold was set for.
    rate: Option<f64>,
}

impl Predictions for FaultPredictions<'_> {
    type Metrics = AnomalyMetrics;
    type Results = AnomalyResults;

    fn metrics(&self, positions: &[usize]) -> AnomalyMetrics {
        anomaly_metrics(&positions.iter().map(|&at| &self.pictures[at]).collect_vec())
    }

    fn describe(
        &self,
        test: Option<AnomalyMetrics>,
        test_unseen: Option<AnomalyMetrics>,
        seen: &[bool],
    ) -> Result<Assessment<AnomalyResults>> {
        let (leading, mut advice) =
            (test_unseen.as_ref().or(test.as_ref()), Vec::from_iter(Advice::on_repeats(seen)));
        advice.extend(
            test.as_ref().is_none_or(|test| test.faulty.is_empty()).then_some(Advice::NoFaultsToTest),
        );
        if let Some(AnomalyMetrics { false_alarm_rate, intervals, by_kind, .. }) = leading {
            let rates = false_alarm_rate
                .zip(self.rate)
                .filter(|(_, stated)| intervals["false_alarm_rate"][0] > *stated);
            advice.extend(rates.map(|(found, stated)| Advice::MoreFalseAlarms { found, stated }));
            let worst = by_kind
                .iter()
                .min_by(|a, b| a.1.recall.total_cmp(&b.1.recall))
                .filter(|it| it.1.recall < POOR_RECALL);
            advice
                .extend(worst.map(|(kind, it)| Advice::MissedKind { kind: kind.clone(), recall: it.recall }));
        }
        let results = AnomalyResults { test, test_unseen, ..AnomalyResults::default() };
        Ok(Assessment { results, figures: ModelFigures::default(), advice })
    }
}

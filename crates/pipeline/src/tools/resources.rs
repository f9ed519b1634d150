//! What a cluster should reserve for a job of a stage. The figures err on the high side, since a job is killed at them.

use itertools::Itertools;
use ocellus_core::Result;

use crate::graph::StageId;
use crate::run::Run;

/// Every job opens the data, and may load a network.
const LEAST_BYTES: usize = 2 << 30;
const LEAST_SECONDS: f64 = 1800.0;
/// Few clusters accept longer jobs.
const MOST_SECONDS: f64 = 24.0 * 3600.0;
/// The manifest, fingerprints and groups of one picture.
const PICTURE_BYTES: usize = 16 << 10;
/// A sliding window's training set, which is the more exacting of the two kinds of detector.
const DETECTOR_BYTES: usize = 6 << 30;
/// For one picture on one slow core: reading it, computing its features, and a detector's work on it.
const READING_SECONDS: f64 = 0.1;
const FEATURE_SECONDS: f64 = 1.0;
const DETECTOR_SECONDS: f64 = 20.0;
const DETECTOR_FIT_SECONDS: f64 = 7200.0;
/// A fault finder's network and its search for the nearest patches, on one slow core.
const INSPECTED_PIXELS_PER_SECOND: f64 = 50_000.0;
/// A good patch in a fault finder's bank, and the copies that choosing it takes.
const PATCH_BYTES: usize = 16 << 10;
/// A fit is reckoned as a kernel machine's: an operation for each two rows and each feature.
const OPERATIONS_PER_SECOND: f64 = 1e9;

#[derive(Clone, Copy)]
pub struct Resources {
    pub mebibytes: usize,
    pub minutes: usize,
}

/// For the stage's own job, and for that of each of its `parts`.
pub fn of(run: &Run, id: &StageId, parts: usize) -> Result<[Resources; 2]> {
    let classified = run.experiment.as_ref().map_or(0, |it| it.dataset.train.len() + it.dataset.test.len());
    let boxed: usize = run.inputs.detectors.values().map(|data| data.picture_count()).sum();
    let inspected: usize = run.inputs.anomalies.values().map(|set| set.train.len() + set.test.len()).sum();
    let pictures = classified + boxed + inspected;
    let (bytes, seconds) = match id {
        StageId::Data | StageId::Features(_) => (0, classified as f64 * FEATURE_SECONDS),
        StageId::Scan(name) => (0, run.inputs.scans[name].images.pictures().len() as f64 * DETECTOR_SECONDS),
        StageId::Search(name) | StageId::Fit(name) | StageId::Evaluate(name) | StageId::Detector(name) => {
            task(run, name)?
        }
        // These may have to fit any model again.
        StageId::Choose | StageId::Report => {
            let mut tasks = run.pipeline.tasks().map(|name| task(run, name));
            tasks.fold_ok((0, 0.0), |(bytes, seconds), it| (it.0.max(bytes), seconds + it.1))?
        }
    };
    // A job's budget is three quarters of what it is given.
    let budget = run.pipeline.options.memory.unwrap_or(bytes.saturating_add(pictures * PICTURE_BYTES));
    let mebibytes = (budget / 3).saturating_mul(4).max(LEAST_BYTES).div_ceil(256 << 20) * 256;
    let resources = |share: usize| {
        let seconds = LEAST_SECONDS + pictures as f64 * READING_SECONDS + seconds / share as f64;
        Resources { mebibytes, minutes: (seconds.min(MOST_SECONDS) / 600.0).ceil() as usize * 10 }
    };
    Ok([resources(1), resources(parts.max(1))])
}

/// The bytes and the seconds of a model, a detector or a fault finder.
fn task(run: &Run, name: &str) -> Result<(usize, f64)> {
    if let Some(data) = run.inputs.detectors.get(name) {
        return Ok((DETECTOR_BYTES, DETECTOR_FIT_SECONDS + data.picture_count() as f64 * DETECTOR_SECONDS));
    }
    if let Some(set) = run.inputs.anomalies.get(name) {
        let settings = &run.pipeline.anomalies[name].settings;
        let pixels: f64 = settings.sizes.iter().map(|&size| f64::from(size).powi(2)).sum();
        let patches: usize = settings.sizes.iter().map(|&size| settings.patches_at(size)).sum();
        let seconds = (set.train.len() + set.test.len()) as f64 * pixels / INSPECTED_PIXELS_PER_SECOND;
        return Ok((LEAST_BYTES + patches * PATCH_BYTES, seconds));
    }
    let (learner, plan) = (run.learner(name), &run.pipeline.models[name]);
    let mut seconds = 0.0;
    for (design, candidates) in plan.by_design(0..plan.candidates.len()) {
        let size = learner.largest_problem(&plan.designs[design])?;
        let (rows, fits) = (size.rows as f64, (candidates.len() * plan.folds.unwrap_or(1)) as f64);
        seconds += rows * FEATURE_SECONDS + fits * rows * rows * size.features as f64 / OPERATIONS_PER_SECOND;
    }
    Ok((learner.wanted_memory()?, seconds))
}

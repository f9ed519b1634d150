//! The parts of a stage that other processes can compute side by side, into the store.

use itertools::Itertools;
use ocellus_core::{Error, Result, Sample};
use ocellus_train::{FaultFinding, NETWORK_STEP, ObjectDetection};

use crate::graph::StageId;
use crate::run::Run;

/// Each job reads the data and loads the network anew, so a pass is cut no finer than this.
const MOST_PARTS: usize = 32;
const EMBEDDED_PER_PART: usize = 64;
const INSPECTED_PER_PART: usize = 32;
/// A detector's pictures are larger, and each is seen in several views.
const MAPPED_PER_PART: usize = 8;

/// Zero for a stage that is not cut.
pub fn count(run: &Run, id: &StageId) -> Result<usize> {
    Ok(match id {
        StageId::Search(model) => run.learner(model).search_parts()?,
        StageId::Features(name) if has_network(run, name) => {
            let dataset = &run.experiment().dataset;
            (dataset.train.len() + dataset.test.len()).div_ceil(EMBEDDED_PER_PART).min(MOST_PARTS)
        }
        StageId::Detector(name) if run.pipeline.detectors[name].settings.network.is_some() => {
            run.inputs.detectors[name].picture_count().div_ceil(MAPPED_PER_PART).min(MOST_PARTS)
        }
        StageId::Fit(name) if let Some(set) = run.inputs.anomalies.get(name) => {
            (set.train.len() + set.test.len()).div_ceil(INSPECTED_PER_PART).min(MOST_PARTS)
        }
        _ => 0,
    })
}

pub fn compute(run: &Run, id: &StageId, part: usize) -> Result<()> {
    // An outdated workflow may ask for more parts of a pass than there are. Its stage then does the rest.
    match (id, count(run, id)?) {
        (StageId::Search(model), _) => run.learner(model).search_part(part),
        (StageId::Features(name), parts @ 1..) => embed(run, name, part, parts),
        (StageId::Detector(name), parts @ 1..) => {
            let (plan, data) = (&run.pipeline.detectors[name], &run.inputs.detectors[name]);
            ObjectDetection { plan, data, context: run.context }.cache_maps(part, parts)
        }
        (StageId::Fit(name), parts @ 1..) => {
            let (plan, set) = (&run.pipeline.anomalies[name], &run.inputs.anomalies[name]);
            FaultFinding::new(plan, set, run.context).cache_patches(part, parts)
        }
        _ => Error::require(false, "--part", "used with a search, or a stage that runs a network"),
    }
}

fn has_network(run: &Run, features: &str) -> bool {
    let mut extractions = run.pipeline.feature_sets.0[features].iter().flat_map(|it| it.value.extractions());
    extractions.any(|extraction| extraction.step.name == NETWORK_STEP)
}

/// The rows of a share of the pictures, in every view that some model will ask for.
fn embed<'a>(run: &'a Run, features: &str, part: usize, parts: usize) -> Result<()> {
    let experiment = run.experiment();
    let share = |samples: &'a [Sample]| samples.iter().skip(part).step_by(parts).collect_vec();
    let (train, test) = (share(&experiment.dataset.train), share(&experiment.dataset.test));
    let designs = run.pipeline.models.values().flat_map(|plan| &plan.designs);
    for design in designs.filter(|design| design.features == features) {
        for leaf in experiment.stateless_leaves(&design.set)?.iter().filter(|leaf| !leaf.cheap) {
            let (training, prediction) = (&design.training_views, &design.prediction_views);
            for (samples, views) in [(&train, training), (&train, prediction), (&test, prediction)] {
                experiment.loader.visit_rows(leaf, samples, views, |_, _| ())?;
            }
        }
    }
    Ok(())
}

//! `search:NAME`, `fit:NAME` or `detector:NAME`, and `evaluate:NAME`: the same stages for every task.

use ocellus_classifier::Classifier;
use ocellus_core::Result;
use ocellus_train::{Assessment, Classification, FaultFinding, Fitted, ObjectDetection, Search, Task};

use crate::graph::StageId;
use crate::run::Run;

/// The one place where a table of the file becomes a task.
fn task<'a>(run: &'a Run, name: &str) -> Result<Box<dyn Task + 'a>> {
    let Run { pipeline, inputs, context, .. } = *run;
    Ok(match (pipeline.detectors.get(name), pipeline.anomalies.get(name)) {
        (Some(plan), _) => Box::new(ObjectDetection { plan, data: &inputs.detectors[name], context }),
        (_, Some(plan)) => Box::new(FaultFinding::new(plan, &inputs.anomalies[name], context)),
        _ => Box::new(Classification { learner: run.learner(name), search: search(run, name)? }),
    })
}

pub fn search(run: &Run, name: &str) -> Result<Search> {
    run.stage(StageId::Search(name.into()), || run.learner(name).search())
}

pub fn fit(run: &Run, name: &str) -> Result<Fitted> {
    let id = if run.pipeline.detectors.contains_key(name) { StageId::Detector } else { StageId::Fit };
    run.stage(id(name.into()), || task(run, name)?.fit())
}

pub fn evaluate(run: &Run, name: &str) -> Result<Assessment> {
    run.stage(StageId::Evaluate(name.into()), || task(run, name)?.assess(fit(run, name)?))
}

/// The model as a user of its file would get it.
pub fn classifier(run: &Run, name: &str) -> Result<Classifier> {
    Classifier::load(&fit(run, name)?.file.root, run.context.registry)
}

//! The stages of a pipeline, with all that shapes each one's result.

use std::time::Instant;

use itertools::Itertools;
use ocellus_core::{Dataset, Digest, Result};
use ocellus_train::{
    AnomalySettings, Assessment, DetectionData, DetectorPlan, DetectorSettings, FaultFinding, Fitted, Search,
    digest_of,
};
use serde_json::json;

use super::choose::Choice;
use super::features::Features;
use super::report::Report;
use super::scan::Scanned;
use crate::graph::{Graph, StageId, TEST_PICTURES, TRAINING_PICTURES};
use crate::run::Run;
use crate::{Inputs, Pipeline, Store};

impl<'a> Run<'a> {
    /// Reads and checks the data, on which the stages' keys depend.
    pub fn start(
        pipeline: &'a Pipeline,
        inputs: &'a Inputs,
        store: &'a Store,
        started: Instant,
    ) -> Result<Self> {
        let mut run = Self::new(pipeline, inputs, store, started)?;
        let graph = &mut run.graph;
        if let Some(experiment) = &run.experiment {
            classifiers(graph, pipeline, &experiment.dataset);
        }
        for (name, data) in &inputs.scans {
            let scan = &pipeline.file.scans[name];
            let settings = json!({ "model": scan.model, "step": scan.step, "pictures or truth": data.digest()?.to_string() });
            graph.add::<Scanned>(StageId::Scan(name.clone()), [StageId::Fit(scan.model.clone())], settings);
        }
        for (name, plan) in &pipeline.detectors {
            detector(graph, name, plan, &inputs.detectors[name]);
        }
        for (name, plan) in &pipeline.anomalies {
            let [training, test] = FaultFinding::new(plan, &inputs.anomalies[name], run.context).digests()?;
            // Where the pictures lie shapes nothing.
            let mut settings = json!(AnomalySettings { good: "".into(), ..plan.settings.clone() });
            settings["network's files or seed"] = plan.learner.to_string().into();
            settings[TRAINING_PICTURES] = training.to_string().into();
            let (fit, tested) = (StageId::Fit(name.clone()), json!({ TEST_PICTURES: test.to_string() }));
            graph.add::<Fitted>(fit.clone(), [], settings);
            graph.add::<Assessment>(StageId::Evaluate(name.clone()), [fit], tested);
        }
        let all = graph.0.values().map(|stage| stage.id.clone()).collect_vec();
        let data = graph.0.get(&StageId::Data.name()).map(|data| data.key.to_string());
        graph.add::<Report>(StageId::Report, all, json!({ "name": pipeline.name, "data": data }));
        Ok(run)
    }
}

fn classifiers(graph: &mut Graph, pipeline: &Pipeline, dataset: &Dataset) {
    let training =
        Digest::of_value(&(digest_of(&dataset.train), &dataset.classes, dataset.range)).to_string();
    let test = Digest::of_value(&(
        digest_of(&dataset.test),
        &dataset.test_seen,
        dataset.test_given,
        dataset.has_few_groups,
    ))
    .to_string();
    let source =
        pipeline.file.data.as_ref().and_then(|data| data.source.file_name()).map(|n| n.to_string_lossy());
    let settings = json!({
        TRAINING_PICTURES: training, TEST_PICTURES: Digest::of_value(&(&test, &dataset.groups)).to_string(),
        "source": source, "positive": dataset.positive, "skipped": dataset.skipped,
    });
    graph.add::<Dataset>(StageId::Data, [], settings);
    for name in pipeline.models.values().flat_map(|plan| &plan.features).unique() {
        let sets = pipeline.feature_sets.0[name].iter().map(|variant| &variant.value).collect_vec();
        let mut settings = json!(pipeline.file.features[name]);
        settings["preparation, inputs or seed"] =
            Digest::of_value(&(sets, pipeline.file.seed)).to_string().into();
        settings[TRAINING_PICTURES] = json!(training);
        graph.add::<Features>(StageId::Features(name.clone()), [StageId::Data], settings);
    }
    for (name, plan) in &pipeline.models {
        let mut settings = json!(plan.settings);
        settings["positive"] = json!(dataset.positive);
        settings["family, its inputs or seed"] = plan.learner.to_string().into();
        let [nested, neighbours, note] = ["nested", "neighbours", "note"].map(|key| settings[key].take());
        let features = plan.features.iter().map(|name| StageId::Features(name.clone()));
        let (search, fit) = (StageId::Search(name.clone()), StageId::Fit(name.clone()));
        if plan.folds.is_some() {
            graph.add::<Search>(search.clone(), features, settings);
            graph.add::<Fitted>(fit.clone(), [search], json!({}));
        } else {
            graph.add::<Fitted>(fit.clone(), features, settings);
        }
        let settings =
            json!({ TEST_PICTURES: test, "nested": nested, "neighbours": neighbours, "note": note });
        graph.add::<Assessment>(StageId::Evaluate(name.clone()), [fit], settings);
    }
    if pipeline.chooses() {
        let fits = pipeline.models.keys().map(|name| StageId::Fit(name.clone()));
        let settings = json!({ TEST_PICTURES: (!dataset.test_given).then_some(&test) });
        graph.add::<Choice>(StageId::Choose, fits, settings);
    }
}

fn detector(graph: &mut Graph, name: &str, plan: &DetectorPlan, data: &DetectionData) {
    let (DetectorSettings { label, iou, network, head, scanner, verifier, training, note, .. }, fit) =
        (&plan.settings, StageId::Detector(name.into()));
    let settings = json!({
        "label": label, "iou": iou, "network": network, "head": head,
        "scanner": scanner, "verifier": verifier, "training": training,
        "features, families or seed": plan.learner.to_string(), TRAINING_PICTURES: data.digest().to_string(),
        "note": note,
    });
    graph.add::<Fitted>(fit.clone(), [], settings);
    if let Some(set) = data.test_set() {
        let test = Digest::of_value(&set.dataset);
        let settings = json!({ TEST_PICTURES: test.to_string() });
        graph.add::<Assessment>(StageId::Evaluate(name.into()), [fit], settings);
    }
}

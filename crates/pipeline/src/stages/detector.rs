//! `detector:NAME`, and `evaluate:NAME` for a detector that has test pictures.

use itertools::Itertools;
use ocellus_artifact::Artifact;
use ocellus_classifier::{Leaf, ModelFile};
use ocellus_core::results::{DetectorResults, Gallery};
use ocellus_core::{Digest, Picture, Result, params};
use ocellus_data::prepare;
use ocellus_detect::{Detector, Learner, Plan, Sought, train};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::detection::{Assessed, Inputs};
use crate::file::{Extraction, StageSettings};
use crate::graph::{RELEASE, TEST_PICTURES, TRAINING_PICTURES, Task};
use crate::run::Run;
use crate::{Pipeline, default_budget};

#[derive(Serialize, Deserialize)]
pub struct Fitted {
    pub file: ModelFile,
    results: DetectorResults,
    /// Of the held-out pictures.
    galleries: Vec<Gallery>,
}

impl Artifact for Fitted {
    const KIND: &'static str = "detector";
}

/// All that shapes the training and, if there is one, the test.
pub fn settings(pipeline: &Pipeline, name: &str, inputs: &Inputs) -> Result<(Value, Option<Value>)> {
    let written = &pipeline.file.detectors[name];
    let resolve = |(_, stage): (_, &StageSettings)| {
        let family = pipeline.registry.family(&stage.family)?;
        Ok((
            &pipeline.feature_sets[&stage.features][0].value,
            family.version(),
            family.inputs(&stage.params)?,
        ))
    };
    let resolved: Vec<_> = written.stages().map(resolve).collect::<Result<_>>()?;
    let training = json!({
        "label": written.label,
        "iou": written.iou,
        "scanner": written.scanner,
        "verifier": written.verifier,
        "training": written.training,
        "features, families or seed": Digest::of_value(&(resolved, pipeline.file.seed)).to_string(),
        TRAINING_PICTURES: inputs.digest().to_string(),
    });
    Ok((training, inputs.test_set().map(|test| json!({ TEST_PICTURES: test.digest().to_string() }))))
}

pub fn fit(run: &Run, name: &str) -> Result<Fitted> {
    run.stage(Task::Detector(name.to_owned()), || {
        let (pipeline, settings) = (run.pipeline, &run.pipeline.file.detectors[name]);
        let material = run.detectors[name].material()?;
        let plan = Plan {
            settings: &settings.training,
            scanner: learner(pipeline, &settings.scanner)?,
            verifier: settings.verifier.as_ref().map(|stage| learner(pipeline, stage)).transpose()?,
            seed: pipeline.file.seed,
            memory: pipeline.options.memory.unwrap_or_else(default_budget),
        };
        let trained = train(&material, &plan)?;
        let labels = material.labels.iter().cloned().zip(trained.labels).collect();
        let seen = trained.held_out.into_iter().map(|(photo, found)| (&material.photos[photo], found));
        let Assessed { metrics, galleries, advice } =
            Assessed::new(seen.collect(), &material.labels, settings.iou, "held-out")?;
        let held_out = (metrics.objects > 0).then_some(metrics);
        let about = params! {
            "scanner": json!(settings.scanner),
            "verifier": json!(settings.verifier),
            "training_pictures": material.photos.len(),
            "ocellus": RELEASE,
        };
        let file =
            ModelFile::new(trained.detector.save(), about, material.photos.iter().map(|photo| &photo.sample));
        Ok(Fitted { file, results: DetectorResults { labels, held_out, test: None, advice }, galleries })
    })
}

pub fn evaluate(run: &Run, name: &str) -> Result<Assessed> {
    run.stage(Task::EvaluateDetector(name.to_owned()), || {
        let file = fit(run, name)?.file;
        let detector = Detector::load(&file.root, &run.pipeline.registry)?;
        let test = run.detectors[name].test_set().expect("the stage exists only with test pictures");
        test.assess(&file, &detector, Sought::ALL, run.pipeline.file.detectors[name].iou)
    })
}

/// The galleries are of the test pictures if there are any.
pub fn results(run: &Run, name: &str) -> Result<(DetectorResults, Vec<Gallery>)> {
    let Fitted { mut results, mut galleries, .. } = fit(run, name)?;
    if run.graph.0.contains_key(&Task::EvaluateDetector(name.to_owned()).name()) {
        let test = evaluate(run, name)?;
        (results.test, results.advice, galleries) = (Some(test.metrics), test.advice, test.galleries);
    }
    results.advice = run.detectors[name].remarks().into_iter().chain(results.advice).unique().collect();
    Ok((results, galleries))
}

fn learner<'a>(pipeline: &'a Pipeline, stage: &StageSettings) -> Result<Learner<'a>> {
    let (registry, seed) = (&pipeline.registry, pipeline.file.seed);
    let set = &pipeline.feature_sets[&stage.features][0].value;
    let features = move |windows: &[Picture]| {
        let prepared =
            |steps: &[_]| windows.iter().map(|window| prepare(window.clone(), steps)).collect_vec();
        let leaf_of = |extraction: &Extraction| {
            let (kind, pictures) =
                (registry.extractor(&extraction.step.name)?, prepared(&extraction.prepare));
            let (shape, training) =
                (pictures[0].shape, pictures.iter().filter(|_| extraction.learns).collect_vec());
            let extractor = kind.build(&extraction.step.settings, shape, &training, seed)?.into();
            Ok(Leaf { prepare: extraction.prepare.clone(), shape, extractor, identity: None, cheap: true })
        };
        let rows_of = |leaf: &Leaf| leaf.extractor.extract_all(&prepared(&leaf.prepare).iter().collect_vec());
        set.fit(registry, seed, &leaf_of, &rows_of).map(|(chain, _)| chain)
    };
    let StageSettings { window, step, positives, negatives, .. } = *stage;
    let (family, params) = (registry.family(&stage.family)?, stage.params.clone());
    Ok(Learner { family, params, features: Box::new(features), window, step, positives, negatives })
}

//! A saved model on labelled data.

use std::fs;
use std::path::PathBuf;
use std::time::Instant;

use ocellus_annotations::{BoxSet, holds_boxes};
use ocellus_anomaly::FaultFinder;
use ocellus_artifact::ModelFile;
use ocellus_classifier::Classifier;
use ocellus_core::{At, Figures, Registry, Result, Results};
use ocellus_dataset::{InspectionSet, Source, TestSettings};
use ocellus_detect::Sought;
use ocellus_train::{Context, default_budget, evaluate_classifier, evaluate_detector, evaluate_fault_finder};

use crate::output::Output;
use crate::record::{StageRecord, to_json};
use crate::stages::report::Report;
use crate::{RunRecord, Store};

/// What `ocellus evaluate` is asked.
pub struct Evaluation {
    /// The model's name in the results.
    pub name: String,
    pub data: PathBuf,
    pub settings: TestSettings,
    /// These two apply to boxes.
    pub sought: Sought,
    pub iou: f64,
    pub out: PathBuf,
    pub store: PathBuf,
}

impl Evaluation {
    /// Scores a model on the data of its task, or a classifier as a detector on boxes, and writes the report.
    pub fn run(&self, file: &ModelFile, registry: &Registry) -> Result<Results> {
        fs::metadata(&self.data).at(self.data.display()).map_err(|error| error.remedy("check the path"))?;
        let (started, store) = (Instant::now(), Store::open_for_run(&self.store, &self.out)?);
        let context = Context { registry, cache: &store, seed: 0, budget: default_budget() };
        let (mut results, mut figures) =
            (Results { name: self.name.clone(), ..Results::default() }, Figures::default());
        let assessment = if file.root.name == FaultFinder::PART {
            evaluate_fault_finder(
                file,
                &InspectionSet::open(Source::open(&self.data)?, self.settings, &store)?,
                &store,
            )?
        } else if file.root.name != Classifier::PART || holds_boxes(&self.data) {
            let set = BoxSet::open(&self.data, self.settings.group, &store)?.warned();
            evaluate_detector(file, &set, self.sought, self.iou, context)?
        } else {
            let (assessment, data, samples) =
                evaluate_classifier(file, &Source::open(&self.data)?, self.settings, context)?;
            (results.data, figures.samples) = (Some(data), samples);
            assessment
        };
        assessment.add_to(&self.name, &mut results, &mut figures);
        let (report, mut output) = (Report::new(results, &figures)?, Output::new(&self.out));
        report.add_to(&mut output)?;
        let stage =
            StageRecord { name: "report".into(), cached: false, seconds: started.elapsed().as_secs_f64() };
        output.add(RunRecord::FILE, &to_json(&RunRecord::new(started, vec![stage])))?;
        output.commit(false)?;
        store.supersede_earlier_runs();
        Ok(report.results)
    }
}

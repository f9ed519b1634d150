//! A saved model on labelled data.

use std::fs;
use std::path::PathBuf;
use std::time::Instant;

use ocellus_annotations::{BoxSet, holds_boxes};
use ocellus_anomaly::FaultFinder;
use ocellus_artifact::ModelFile;
use ocellus_classifier::Classifier;
use ocellus_core::{At, Error, Figures, Rect, Registry, Result, Results};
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

/// Pictures in memory, in place of [`Evaluation::data`].
pub enum Examples {
    Labelled(Source),
    Boxed(Source, Vec<Vec<(String, Rect)>>),
}

/// What an evaluation found.
pub struct Evaluated {
    pub results: Results,
    /// The figure that the report leads with.
    pub score: Option<f64>,
    /// The text of `report.html`.
    pub report: String,
}

impl Evaluation {
    /// Scores a model on the data of its task, or a classifier as a detector on boxes, and writes the report.
    pub fn run(&self, file: &ModelFile, registry: &Registry) -> Result<Results> {
        Ok(self.run_on(None, file, registry)?.results)
    }

    /// The same on `examples`, if there are any.
    pub fn run_on(
        &self,
        examples: Option<Examples>,
        file: &ModelFile,
        registry: &Registry,
    ) -> Result<Evaluated> {
        if examples.is_none() {
            fs::metadata(&self.data)
                .at(self.data.display())
                .map_err(|error| error.remedy("check the path"))?;
        }
        let (started, store) = (Instant::now(), Store::open_for_run(&self.store, &self.out)?);
        let context = Context { registry, cache: &store, seed: 0, budget: default_budget() };
        let (mut results, mut figures) =
            (Results { name: self.name.clone(), ..Results::default() }, Figures::default());
        let on_boxes = |set: BoxSet| evaluate_detector(file, &set.warned(), self.sought, self.iou, context);
        let finds_faults = file.root.name == FaultFinder::PART;
        let mut on_classes = |source: Source| {
            if finds_faults {
                return evaluate_fault_finder(
                    file,
                    &InspectionSet::open(source, self.settings, &store)?,
                    &store,
                );
            }
            let (assessment, data, samples) = evaluate_classifier(file, &source, self.settings, context)?;
            (results.data, figures.samples) = (Some(data), samples);
            Ok::<_, Error>(assessment)
        };
        let group = self.settings.group;
        let assessment = match examples {
            Some(Examples::Labelled(source)) => on_classes(source)?,
            Some(Examples::Boxed(source, objects)) => on_boxes(BoxSet::of(source, objects, group, &store)?)?,
            None if !finds_faults && (file.root.name != Classifier::PART || holds_boxes(&self.data)) => {
                on_boxes(BoxSet::open(&self.data, group, &store)?)?
            }
            None => on_classes(Source::open(&self.data)?)?,
        };
        let score = assessment.score();
        assessment.add_to(&self.name, &mut results, &mut figures);
        let (report, mut output) = (Report::new(results, &figures)?, Output::new(&self.out));
        report.add_to(&mut output)?;
        let stage =
            StageRecord { name: "report".into(), cached: false, seconds: started.elapsed().as_secs_f64() };
        output.add(RunRecord::FILE, &to_json(&RunRecord::new(started, vec![stage])))?;
        output.commit(false)?;
        store.supersede_earlier_runs();
        Ok(Evaluated { report: report.page(), results: report.results, score })
    }
}

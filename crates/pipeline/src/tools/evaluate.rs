//! A saved model on labelled data.

use std::path::{Path, PathBuf};
use std::time::Instant;

use ocellus_artifact::Store;
use ocellus_classifier::{Classifier, ModelFile};
use ocellus_core::results::{CandidateScore, DetectorResults, Exhibits, Results};
use ocellus_core::{Dataset, Params, Registry, Result};
use ocellus_data::Source;
use ocellus_detect::{Detector, Sought};
use ocellus_search::advice;

use crate::detection::{Assessed, TestSet};
use crate::record::StageRecord;
use crate::stages::report::Report;
use crate::study::{Assessment, Corpus, Predictions, summarize};
use crate::{Output, RunRecord};

/// What `ocellus evaluate` is asked.
pub struct Evaluation {
    /// The model's name in the results.
    pub name: String,
    pub data: PathBuf,
    pub skip_unreadable: bool,
    pub out: PathBuf,
    pub store: PathBuf,
}

impl Evaluation {
    /// Scores a classifier, and writes its report.
    pub fn of_classifier(&self, file: &ModelFile, registry: &Registry) -> Result<Results> {
        let started = Instant::now();
        let classifier = Classifier::load(&file.root, registry)?;
        let (source, decision) = (Source::open(&self.data)?, &classifier.decision);
        let store = Store::open_for_run(&self.store, &self.out)?;
        let steps = classifier.main_leaf().loading_steps();
        let dataset =
            ocellus_data::test_set(&source, &decision.classes, steps, self.skip_unreadable, &store)?;
        let test_seen = dataset.test.iter().map(|sample| file.has_seen(sample)).collect();
        let dataset = Dataset { positive: decision.positive, test_seen, ..dataset };

        let corpus = Corpus { source, store: &store };
        let test = Predictions::new(&corpus, &classifier, dataset.test.iter().collect())?;
        let mut assessment = Assessment::of_test(&corpus, &classifier, &test, &dataset.test_seen)?;
        let model = &mut assessment.results;
        let about = |key: &str| file.about.0.get(key).cloned().unwrap_or_default();
        let text = |key| about(key).as_str().unwrap_or_default().to_owned();
        let params = Params(about("params").as_object().cloned().unwrap_or_default());
        model.best = CandidateScore { features: text("features"), params, cv_score: None, share: 1.0 };
        model.family = text("family");
        model.advice.extend(advice::on_results(model, None));

        let results = Results {
            name: self.name.clone(),
            data: Some(summarize(&dataset, &corpus.source)),
            models: [(self.name.clone(), assessment.results)].into(),
            ..Results::default()
        };
        let exhibits = Exhibits {
            samples: corpus.class_galleries(&dataset, steps)?,
            models: [(self.name.clone(), assessment.exhibits)].into(),
            ..Exhibits::default()
        };
        let results = deliver(Report::new(results, &exhibits)?, &self.out, started)?;
        store.supersede_earlier_runs();
        Ok(results)
    }

    /// Scores a detector, or a classifier as one, against boxes, and writes its report.
    pub fn of_detector(
        &self,
        file: &ModelFile,
        registry: &Registry,
        sought: Sought,
        iou: f64,
    ) -> Result<Results> {
        let (started, detector) = (Instant::now(), Detector::load(&file.root, registry)?);
        detector.check(sought)?;
        let boxes = ocellus_data::read_boxes(&self.data)?;
        let Assessed { metrics, galleries, advice } =
            TestSet::of(&boxes).assess(file, &detector, sought, iou)?;
        let figures = DetectorResults { test: Some(metrics), advice, ..DetectorResults::default() };
        let results = Results {
            name: self.name.clone(),
            detectors: [(self.name.clone(), figures)].into(),
            ..Results::default()
        };
        let exhibits = Exhibits { detectors: [(self.name.clone(), galleries)].into(), ..Exhibits::default() };
        deliver(Report::new(results, &exhibits)?, &self.out, started)
    }
}

fn deliver(report: Report, out: &Path, started: Instant) -> Result<Results> {
    let mut output = Output::new(out);
    report.add_to(&mut output)?;
    let stage =
        StageRecord { name: "report".into(), cached: false, seconds: started.elapsed().as_secs_f64() };
    output.add(RunRecord::FILE, &RunRecord::new(started, vec![stage]).to_json())?;
    output.commit(false).map(|()| report.results)
}

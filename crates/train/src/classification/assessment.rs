//! Classifying as a task: the model's file, and its assessment on pictures that it has not seen.

use itertools::Itertools;
use ndarray::Array2;
use ocellus_artifact::ModelFile;
use ocellus_classifier::{Classifier, Decision};
use ocellus_core::results::{CandidateScore, DataSummary, Gallery, ModelResults, SearchSummary};
use ocellus_core::{ClassId, DataError, Dataset, Result, params, parse_value};
use ocellus_dataset::{Source, TestSettings, test_set};
use ocellus_metrics::{Advice, diagnosis};
use ocellus_picture::SIXTEEN_BITS;
use ocellus_search::{Split, stratified_splits};
use serde_json::json;

use super::{ClassPredictions, Experiment, Learner, Search};
use crate::samples::{pick, spread};
use crate::{Assessment, Context, Fitted, Loader, Predictions, Task, TaskResults, summarize};

/// Figures on the training pictures are measured on at most this many.
const MOST_TRAINING_CHECKS: usize = 3000;
/// Of the nested cross-validation that stands in for a test split of too few groups.
const OUTER_FOLDS: usize = 5;
/// With fewer groups in all, no figure is given.
const LEAST_GROUPS: usize = 5;

/// A model's table on some samples, with what its search chose.
pub struct Classification<'a> {
    pub learner: Learner<'a>,
    pub search: Search,
}

impl Task for Classification<'_> {
    fn fit(&self) -> Result<Fitted> {
        let (Self { learner, search }, best) = (self, self.search.best());
        let about = params! {
            "family": learner.plan.settings.family.as_str(), "features": best.features.as_str(),
            "params": best.params.0.clone(), "cv_score": best.cv_score,
        };
        let has_no_threshold = learner.plan.settings.threshold.is_some() && search.threshold.is_none();
        (!has_no_threshold).ok_or(DataError::NoFoldsForThreshold)?;
        let file = ModelFile::new(learner.fit(search)?.save(), about, &learner.samples);
        Ok(Fitted { file, validation: None })
    }

    fn assess(&self, Fitted { file, .. }: Fitted) -> Result<Assessment> {
        let Self { learner, search } = self;
        let (settings, Experiment { dataset, loader, context, .. }) =
            (&learner.plan.settings, learner.experiment);
        let classifier = &Classifier::load(&file.root, context.registry)?;
        drop(file);
        let outer_folds = settings
            .nested
            .or(dataset.has_few_groups.then_some(OUTER_FOLDS))
            .filter(|_| dataset.test.is_empty());
        let test = match outer_folds {
            Some(folds) => learner.nested_predictions(classifier, folds)?,
            None => ClassPredictions::new(*loader, classifier, dataset.test.iter().collect())?,
        };
        let seen = if outer_folds.is_some() { &vec![false; test.samples.len()] } else { &dataset.test_seen };
        let mut assessment = test.assess(seen)?;
        assessment.advice.splice(..0, settings.note.clone().map(Advice::Note));
        let training =
            ClassPredictions::new(*loader, classifier, spread(&learner.samples, MOST_TRAINING_CHECKS))?;
        let results = &mut assessment.results;
        (results.family, results.best) = (settings.family.clone(), search.best().clone());
        if outer_folds.is_some() && test.samples.is_empty() {
            results.best.cv_score = None;
            assessment.advice.insert(0, Advice::TooFewGroups);
            return Ok(assessment.of_task(TaskResults::Classifier));
        }
        *results = ModelResults {
            search: learner.plan.folds.filter(|_| !search.held_out.is_empty()).map(|folds| SearchSummary {
                scoring: settings.scoring.name(),
                folds,
                repeats: settings.repeats,
                random: settings.draws.is_some(),
            }),
            candidates: search.candidates.clone(),
            averaged: search.kept.keys().copied().filter(|_| search.kept.len() > 1).collect(),
            train_accuracy: Some(1.0 - training.mistakes().len() as f64 / training.samples.len() as f64),
            nested: outer_folds.is_some(),
            learning_curve: search.learning_curve.clone(),
            ..std::mem::take(results)
        };

        let out_of_fold = learner.out_of_fold(classifier, search);
        let held_out = spread(&(0..search.held_out.len()).collect_vec(), MOST_TRAINING_CHECKS);
        let cross_validated = (!held_out.is_empty()).then(|| out_of_fold.metrics(&held_out));
        let classes = results.test.iter().flat_map(|test| &test.per_class);
        let untested =
            classes.filter(|(_, class)| class.samples == 0).map(|(name, _)| name.clone()).collect_vec();
        assessment.advice.extend((!untested.is_empty()).then_some(Advice::UntestedClasses(untested)));
        assessment.advice.extend(diagnosis::on_results(results, cross_validated.as_ref()));
        assessment
            .add_suspects(&[&test, &out_of_fold][..if outer_folds.is_some() { 1 } else { 2 }], |_| true)?;
        let figures = &mut assessment.figures;
        figures.galleries.extend(learner.supporting_samples(search, classifier)?);
        if settings.neighbours {
            (figures.map, figures.neighbours) = learner.neighbourhood(&test)?;
        }
        Ok(assessment.of_task(TaskResults::Classifier))
    }
}

/// A saved classifier on the test split of `source`, or on all of it. The data's summary and samples come too.
pub fn evaluate_classifier(
    file: &ModelFile,
    source: &Source,
    settings: TestSettings,
    context: Context,
) -> Result<(Assessment, DataSummary, Vec<Gallery>)> {
    let (classifier, loader) =
        (Classifier::load(&file.root, context.registry)?, Loader { source, cache: context.cache });
    let (Decision { classes, positive, .. }, steps) =
        (&classifier.decision, classifier.main_leaf().loading_steps());
    let dataset = test_set(source, file, classes, steps, settings, context.cache)?;
    let dataset = Dataset {
        positive: *positive,
        range: classifier.range().filter(|it| *it != SIXTEEN_BITS),
        ..dataset
    };
    let test = ClassPredictions::new(loader, &classifier, dataset.test.iter().collect())?;
    let mut assessment = test.assess(&dataset.test_seen)?;
    let (about, results) = (json!(file.about), &mut assessment.results);
    let [family, features] =
        ["family", "features"].map(|key| about[key].as_str().unwrap_or_default().to_owned());
    let params = parse_value(&about["params"]).unwrap_or_default();
    (results.family, results.best) =
        (family, CandidateScore { features, params, cv_score: None, share: 1.0 });
    assessment.advice.extend(diagnosis::on_results(results, None));
    assessment.add_suspects(&[&test], |sample| !file.has_seen(sample.digest))?;
    let samples = loader.class_galleries(&dataset, steps)?;
    Ok((assessment.of_task(TaskResults::Classifier), summarize(&dataset, source), samples))
}

impl<'a> Learner<'a> {
    /// What the search's winners said of each sample when they had not seen it.
    pub fn out_of_fold(&self, classifier: &'a Classifier, search: &Search) -> ClassPredictions<'a> {
        let (samples, probabilities) = (pick(&self.samples, &search.held_out), search.out_of_fold.clone());
        let labels = classifier.decision.labels(&probabilities);
        ClassPredictions { loader: self.experiment.loader, classifier, samples, labels, probabilities }
    }

    /// Each sample that a fold can hold out, as labelled by a whole search and fit that never saw it. There are none
    /// if they lie in too few groups.
    fn nested_predictions(&self, classifier: &'a Classifier, folds: usize) -> Result<ClassPredictions<'a>> {
        let mut splits = stratified_splits(&self.samples, folds, Some(self.experiment.context.seed));
        let held_out =
            |splits: &[Split]| splits.iter().flat_map(|split| split.held_out.clone()).sorted().collect_vec();
        if held_out(&splits).iter().unique_by(|&&at| self.samples[at].group).count() < LEAST_GROUPS {
            splits.clear();
        }
        let (loader, positions) = (self.experiment.loader, held_out(&splits));
        let (samples, labels) = (pick(&self.samples, &positions), vec![ClassId::default(); positions.len()]);
        let probabilities = Array2::zeros((samples.len(), classifier.decision.classes.len()));
        let mut all = ClassPredictions { loader, classifier, samples, labels, probabilities };
        for split in splits {
            let inner = self.on(pick(&self.samples, &split.train));
            let classifier = inner.fit(&inner.search()?)?;
            let part = ClassPredictions::new(loader, &classifier, pick(&self.samples, &split.held_out))?;
            for (row, sample) in split.held_out.iter().enumerate() {
                let at = positions.partition_point(|position| position < sample);
                all.labels[at] = part.labels[row];
                all.probabilities.row_mut(at).assign(&part.probabilities.row(row));
            }
        }
        Ok(all)
    }
}

//! Classifying as a task: the model's file, and its assessment on pictures that it has not seen.

use itertools::Itertools;
use ndarray::Array2;
use ocellus_artifact::ModelFile;
use ocellus_classifier::{Classifier, Decision};
use ocellus_core::results::{CandidateScore, DataSummary, Gallery, ModelResults, SearchSummary};
use ocellus_core::{ClassId, Dataset, Result, params, parse_value};
use ocellus_dataset::{Source, test_set};
use ocellus_metrics::{Advice, diagnosis};
use ocellus_search::stratified_splits;
use serde_json::json;

use super::{ClassPredictions, Experiment, Learner, Search};
use crate::samples::{pick, spread};
use crate::{Assessment, Context, Fitted, Loader, Predictions, Task, TaskResults, summarize};

/// The accuracy on the training pictures is measured on at most this many.
const MOST_TRAINING_CHECKS: usize = 3000;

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
        let file = ModelFile::new(learner.fit(search)?.save(), about, &learner.samples);
        Ok(Fitted { file, validation: None })
    }

    fn assess(&self, Fitted { file, .. }: Fitted) -> Result<Assessment> {
        let Self { learner, search } = self;
        let (settings, Experiment { dataset, loader, context, .. }) =
            (&learner.plan.settings, learner.experiment);
        let classifier = &Classifier::load(&file.root, context.registry)?;
        drop(file);
        let outer_folds = settings.nested.filter(|_| dataset.test.is_empty());
        let (test, seen) = match outer_folds {
            Some(folds) => {
                (learner.nested_predictions(classifier, folds)?, vec![false; learner.samples.len()])
            }
            None => (
                ClassPredictions::new(*loader, classifier, dataset.test.iter().collect())?,
                dataset.test_seen.clone(),
            ),
        };
        let Assessment { results, mut figures, mut advice } = test.assess(&seen)?;
        let training =
            ClassPredictions::new(*loader, classifier, spread(&learner.samples, MOST_TRAINING_CHECKS))?;
        let results = ModelResults {
            family: settings.family.clone(),
            search: learner.plan.folds.map(|folds| SearchSummary {
                scoring: settings.scoring.name(),
                folds,
                repeats: settings.repeats,
                random: settings.draws.is_some(),
            }),
            best: search.best().clone(),
            candidates: search.candidates.clone(),
            averaged: search.kept.keys().copied().filter(|_| search.kept.len() > 1).collect(),
            train_accuracy: Some(1.0 - training.mistakes().len() as f64 / training.samples.len() as f64),
            nested: outer_folds.is_some(),
            learning_curve: search.learning_curve.clone(),
            ..results
        };

        let out_of_fold = learner.out_of_fold(classifier, search);
        let doubtful = if learner.plan.calibrate { doubtful_labels(&out_of_fold) } else { Vec::new() };
        let searched = (0..search.searched.len()).collect_vec();
        let cross_validated = (!searched.is_empty()).then(|| out_of_fold.metrics(&searched));
        advice.extend(diagnosis::on_results(&results, cross_validated.as_ref()));
        advice.extend((!doubtful.is_empty()).then_some(Advice::DoubtfulLabels(doubtful.len())));
        figures.galleries.extend(learner.supporting_samples(search, classifier)?);
        figures.galleries.extend(out_of_fold.gallery("Labels that look wrong", &doubtful)?);
        if settings.neighbours {
            (figures.map, figures.neighbours) = learner.neighbourhood(&test)?;
        }
        Ok(Assessment { results, figures, advice }.of_task(TaskResults::Classifier))
    }
}

/// A saved classifier on the test split of `source`, or on all of it. The data's summary and samples come too.
pub fn evaluate_classifier(
    file: &ModelFile,
    source: &Source,
    skip_unreadable: bool,
    context: Context,
) -> Result<(Assessment, DataSummary, Vec<Gallery>)> {
    let (classifier, loader) =
        (Classifier::load(&file.root, context.registry)?, Loader { source, cache: context.cache });
    let (Decision { classes, positive, .. }, steps) =
        (&classifier.decision, classifier.main_leaf().loading_steps());
    let dataset = test_set(source, classes, steps, skip_unreadable, context.cache)?;
    let test_seen = dataset.test.iter().map(|sample| file.has_seen(sample)).collect();
    let dataset = Dataset { positive: *positive, test_seen, ..dataset };
    let mut assessment = ClassPredictions::new(loader, &classifier, dataset.test.iter().collect())?
        .assess(&dataset.test_seen)?;
    let (about, results) = (json!(file.about), &mut assessment.results);
    let [family, features] =
        ["family", "features"].map(|key| about[key].as_str().unwrap_or_default().to_owned());
    let params = parse_value(&about["params"]).unwrap_or_default();
    (results.family, results.best) =
        (family, CandidateScore { features, params, cv_score: None, share: 1.0 });
    assessment.advice.extend(diagnosis::on_results(results, None));
    let samples = loader.class_galleries(&dataset, steps)?;
    Ok((assessment.of_task(TaskResults::Classifier), summarize(&dataset, source), samples))
}

impl<'a> Learner<'a> {
    /// What the search's winners said of each searched sample when they had not seen it.
    pub fn out_of_fold(&self, classifier: &'a Classifier, search: &Search) -> ClassPredictions<'a> {
        let (samples, probabilities) = (pick(&self.samples, &search.searched), search.out_of_fold.clone());
        let labels = classifier.decision.labels(&probabilities);
        ClassPredictions { loader: self.experiment.loader, classifier, samples, labels, probabilities }
    }

    /// Each sample as labelled by a whole search and fit that never saw it.
    fn nested_predictions(&self, classifier: &'a Classifier, folds: usize) -> Result<ClassPredictions<'a>> {
        let (loader, samples) = (self.experiment.loader, self.samples.clone());
        let labels = vec![ClassId::default(); samples.len()];
        let probabilities = Array2::zeros((samples.len(), classifier.decision.classes.len()));
        let mut all = ClassPredictions { loader, classifier, samples, labels, probabilities };
        for split in stratified_splits(&self.samples, folds, Some(self.experiment.context.seed))? {
            let inner = self.on(pick(&self.samples, &split.train));
            let classifier = inner.fit(&inner.search()?)?;
            let part = ClassPredictions::new(loader, &classifier, pick(&self.samples, &split.held_out))?;
            for (row, &sample) in split.held_out.iter().enumerate() {
                all.labels[sample] = part.labels[row];
                all.probabilities.row_mut(sample).assign(&part.probabilities.row(row));
            }
        }
        Ok(all)
    }
}

/// Mistakes that were made with great, calibrated confidence, by a model that is right often enough to be believed.
fn doubtful_labels(out_of_fold: &ClassPredictions) -> Vec<usize> {
    let mut mistakes = out_of_fold.mistakes();
    let credible = mistakes.len() * 5 <= out_of_fold.samples.len();
    mistakes.retain(|&at| credible && out_of_fold.probabilities[[at, out_of_fold.labels[at].index()]] > 0.98);
    mistakes
}

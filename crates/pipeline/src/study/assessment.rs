//! Judging a fitted classifier on pictures that it has not seen.

use itertools::Itertools;
use ndarray::{Array2, Axis};
use ocellus_artifact::Artifact;
use ocellus_classifier::{Classifier, Decision};
use ocellus_core::results::{Metrics, ModelExhibits, ModelResults, SearchSummary};
use ocellus_core::{ClassId, Explanation, Result, Sample};
use ocellus_search::{Outcomes, advice, stratified_splits};
use serde::{Deserialize, Serialize};

use super::{Corpus, Learner, Search, classes_of, pick, spread};

/// The accuracy on the training pictures is measured on at most this many.
const MOST_TRAINING_CHECKS: usize = 3000;

/// All that a report says of one model.
#[derive(Default, Serialize, Deserialize)]
pub struct Assessment {
    pub results: ModelResults,
    pub exhibits: ModelExhibits,
}

impl Artifact for Assessment {
    const KIND: &'static str = "assessment";
}

/// What a model said about some samples.
pub struct Predictions<'a> {
    pub samples: Vec<&'a Sample>,
    pub labels: Vec<ClassId>,
    pub probabilities: Array2<f64>,
}

impl<'a> Predictions<'a> {
    pub fn new(corpus: &Corpus, classifier: &Classifier, samples: Vec<&'a Sample>) -> Result<Self> {
        let probabilities = corpus.probabilities(classifier, &samples)?;
        Ok(Self { labels: classifier.decision.labels(&probabilities), samples, probabilities })
    }

    /// Absent if there are no samples.
    pub fn metrics(&self, decision: &Decision) -> Option<Metrics> {
        let (truth, probabilities) = (classes_of(&self.samples), self.probabilities.view());
        let outcomes =
            Outcomes { truth: &truth, labels: &self.labels, probabilities, positive: decision.positive };
        (!truth.is_empty()).then(|| outcomes.metrics(&decision.classes))
    }

    /// The probability that the model gave to a sample's own class.
    pub fn of_truth(&self, position: usize) -> f64 {
        self.probabilities[[position, self.samples[position].class.index()]]
    }

    /// The positions of the wrong labels, the most confident first.
    pub fn mistakes(&self) -> Vec<usize> {
        let wrong = self.samples.iter().zip(&self.labels).positions(|(sample, label)| sample.class != *label);
        wrong.sorted_by(|&a, &b| self.of_truth(a).total_cmp(&self.of_truth(b))).collect()
    }

    fn select(&self, positions: &[usize]) -> Self {
        Self {
            samples: pick(&self.samples, positions),
            labels: pick(&self.labels, positions),
            probabilities: self.probabilities.select(Axis(0), positions),
        }
    }
}

impl Assessment {
    /// What can be said without the training data. `seen` marks test pictures that repeat a training one.
    pub fn of_test(
        corpus: &Corpus,
        classifier: &Classifier,
        test: &Predictions,
        seen: &[bool],
    ) -> Result<Self> {
        let mut assessment = Self::default();
        let Self { results, exhibits } = &mut assessment;
        results.threshold = classifier.decision.threshold;
        results.test = test.metrics(&classifier.decision);
        if seen.contains(&true) {
            let unseen = test.select(&seen.iter().positions(|seen| !seen).collect_vec());
            results.test_unseen = unseen.metrics(&classifier.decision);
            if unseen.samples.is_empty() {
                results.advice.push(
                    "Every test picture repeats a training picture, so the test proves nothing.".into(),
                );
            }
        }
        exhibits.planes = classifier.members[0].chain.planes().unwrap_or_default();
        exhibits.galleries.extend(corpus.wrong_labels(
            "The worst mistakes",
            classifier,
            test,
            &test.mistakes(),
        )?);
        for explanation in classifier.members[0].models[0].model.explain() {
            match explanation {
                Explanation::Fact { name, value } => drop(results.facts.insert(name, value)),
                Explanation::Rows { .. } => {}
                Explanation::Descent { ref values, .. } => {
                    results.advice.extend(advice::on_descent(values));
                    results.cost_curve.clone_from(values);
                    exhibits.explanations.push(explanation);
                }
                _ => exhibits.explanations.push(explanation),
            }
        }
        Ok(assessment)
    }
}

impl<'a> Learner<'a> {
    /// The only place where the test split is looked at.
    pub fn assess(&self, search: &Search, classifier: &Classifier) -> Result<Assessment> {
        let (settings, dataset, corpus) = (&self.plan.settings, &self.study.dataset, &self.study.corpus);
        let outer_folds = settings.nested.filter(|_| dataset.test.is_empty());
        let test = match outer_folds {
            Some(folds) => self.nested_predictions(folds)?,
            None => Predictions::new(corpus, classifier, dataset.test.iter().collect())?,
        };
        let Assessment { results, mut exhibits } =
            Assessment::of_test(corpus, classifier, &test, &dataset.test_seen)?;
        let training = Predictions::new(corpus, classifier, spread(&self.samples, MOST_TRAINING_CHECKS))?;
        let mut results = ModelResults {
            family: settings.family.clone(),
            search: self.plan.folds.map(|folds| SearchSummary {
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

        let out_of_fold = self.out_of_fold(search);
        let doubtful = if self.plan.calibrate { doubtful_labels(&out_of_fold) } else { Vec::new() };
        let advice = advice::on_results(&results, out_of_fold.metrics(&classifier.decision).as_ref());
        results.advice.extend(advice.into_iter().chain(advice::on_doubtful_labels(doubtful.len())));
        exhibits.galleries.extend(self.supporting_samples(search, classifier)?);
        exhibits.galleries.extend(corpus.wrong_labels(
            "Labels that look wrong",
            classifier,
            &out_of_fold,
            &doubtful,
        )?);
        if settings.neighbours {
            (exhibits.map, exhibits.neighbours) = self.neighbourhood(classifier, &test)?;
        }
        Ok(Assessment { results, exhibits })
    }

    pub fn out_of_fold(&self, search: &Search) -> Predictions<'a> {
        let probabilities = search.out_of_fold.clone();
        let labels = self.decision(search).labels(&probabilities);
        Predictions { samples: pick(&self.samples, &search.searched), labels, probabilities }
    }

    /// Each sample as labelled by a whole search and fit that never saw it.
    fn nested_predictions(&self, folds: usize) -> Result<Predictions<'a>> {
        let mut all = Predictions {
            samples: self.samples.clone(),
            labels: vec![ClassId::default(); self.samples.len()],
            probabilities: Array2::zeros((self.samples.len(), self.study.dataset.classes.len())),
        };
        for split in stratified_splits(&self.samples, folds, Some(self.study.seed))? {
            let inner = self.on(pick(&self.samples, &split.train));
            let classifier = inner.fit(&inner.search()?)?;
            let part =
                Predictions::new(&self.study.corpus, &classifier, pick(&self.samples, &split.held_out))?;
            for (row, &sample) in split.held_out.iter().enumerate() {
                all.labels[sample] = part.labels[row];
                all.probabilities.row_mut(sample).assign(&part.probabilities.row(row));
            }
        }
        Ok(all)
    }
}

/// Mistakes that were made with great, calibrated confidence, by a model that is right often enough to be believed.
fn doubtful_labels(out_of_fold: &Predictions) -> Vec<usize> {
    let mut mistakes = out_of_fold.mistakes();
    let credible = mistakes.len() * 5 <= out_of_fold.samples.len();
    mistakes.retain(|&at| credible && out_of_fold.probabilities[[at, out_of_fold.labels[at].index()]] > 0.98);
    mistakes
}

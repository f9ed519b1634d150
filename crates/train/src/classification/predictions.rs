//! What a classifier said of samples.

use std::collections::HashMap;

use itertools::Itertools;
use ndarray::{Array2, Axis};
use ocellus_classifier::{Classifier, Decision};
use ocellus_core::{ClassId, Explanation, Gallery, Metrics, ModelFigures, ModelResults, Result, Sample};
use ocellus_metrics::{Outcomes, diagnosis};

use crate::samples::{classes_of, pick};
use crate::{Assessment, Loader, Predictions};

pub struct ClassPredictions<'a> {
    pub loader: Loader<'a>,
    pub classifier: &'a Classifier,
    pub samples: Vec<&'a Sample>,
    pub labels: Vec<ClassId>,
    pub probabilities: Array2<f64>,
}

impl<'a> ClassPredictions<'a> {
    pub fn new(loader: Loader<'a>, classifier: &'a Classifier, samples: Vec<&'a Sample>) -> Result<Self> {
        let (predictions, classes) =
            (loader.predictions(classifier, &samples)?, &classifier.decision.classes);
        let probabilities = Array2::from_shape_fn((samples.len(), classes.len()), |(at, class)| {
            predictions[at].probabilities[class]
        });
        let positions: HashMap<_, _> = classes.iter().zip((0..).map(ClassId)).collect();
        let labels = predictions.iter().map(|prediction| positions[&prediction.label]).collect();
        Ok(Self { loader, classifier, samples, labels, probabilities })
    }

    /// The positions of the wrong labels, the most confident first.
    pub(crate) fn mistakes(&self) -> Vec<usize> {
        let of_truth = |at: &usize| self.probabilities[[*at, self.samples[*at].class.index()]];
        let wrong = self.samples.iter().zip(&self.labels).positions(|(sample, label)| sample.class != *label);
        wrong.sorted_by(|a, b| of_truth(a).total_cmp(&of_truth(b))).collect()
    }

    /// The first of the samples at `positions`, each with its own class and the one that it was taken for.
    pub(crate) fn gallery(&self, title: &str, positions: &[usize]) -> Result<Option<Gallery>> {
        self.loader.gallery(title, positions.iter().map(|&at| self.taken_for(at)).collect(), self.classifier)
    }

    pub(crate) fn taken_for(&self, at: usize) -> (&'a Sample, String) {
        let (sample, label, classes) =
            (self.samples[at], self.labels[at].index(), &self.classifier.decision.classes);
        let (truth, probability) = (&classes[sample.class.index()], self.probabilities[[at, label]]);
        (sample, format!("{truth}, taken for {} ({probability:.2})", classes[label]))
    }
}

impl Predictions for ClassPredictions<'_> {
    type Metrics = Metrics;
    type Results = ModelResults;

    fn metrics(&self, positions: &[usize]) -> Metrics {
        let Decision { classes, positive, .. } = &self.classifier.decision;
        let (truth, labels) = (&classes_of(&pick(&self.samples, positions)), &pick(&self.labels, positions));
        let probabilities = self.probabilities.select(Axis(0), positions);
        let groups = &positions.iter().map(|&at| self.samples[at].group).collect_vec();
        Outcomes { truth, labels, groups, probabilities: probabilities.view(), positive: *positive }
            .metrics(classes)
    }

    fn describe(
        &self,
        test: Option<Metrics>,
        test_unseen: Option<Metrics>,
        _: &[bool],
    ) -> Result<Assessment<ModelResults>> {
        let (winner, threshold) = (&self.classifier.members[0], self.classifier.decision.threshold);
        let mut results = ModelResults { threshold, test, test_unseen, ..ModelResults::default() };
        let mut figures =
            ModelFigures { planes: winner.chain.planes().unwrap_or_default(), ..ModelFigures::default() };
        figures.galleries.extend(self.gallery("The worst mistakes", &self.mistakes())?);
        for explanation in winner.models[0].model.explain() {
            match explanation {
                Explanation::Fact { name, value } => drop(results.facts.insert(name, value)),
                Explanation::Rows { .. } => {}
                Explanation::Descent { ref values, .. } => {
                    results.cost_curve.clone_from(values);
                    figures.explanations.push(explanation);
                }
                _ => figures.explanations.push(explanation),
            }
        }
        Ok(Assessment { advice: diagnosis::on_descent(&results.cost_curve), results, figures })
    }
}

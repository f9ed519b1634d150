//! Judging a model of any task by what it said of samples.

use itertools::Itertools;
use ocellus_core::{AnomalyResults, DetectorResults, Figures, ModelFigures, ModelResults, Result, Results};
use ocellus_metrics::Advice;
use serde::{Deserialize, Serialize};

/// What a model said of some samples, beside the truth.
pub trait Predictions {
    type Metrics;
    type Results;

    /// Of the samples at `positions`, of which there is at least one.
    fn metrics(&self, positions: &[usize]) -> Self::Metrics;

    /// The task's results, figures and advice, given the metrics of all samples and, if some are `seen`, of the others.
    fn describe(
        &self,
        all: Option<Self::Metrics>,
        unseen: Option<Self::Metrics>,
        seen: &[bool],
    ) -> Result<Assessment<Self::Results>>;

    /// `seen` says of each sample whether it repeats a training picture or is related to one.
    fn assess(&self, seen: &[bool]) -> Result<Assessment<Self::Results>> {
        let metrics = |positions: Vec<usize>| (!positions.is_empty()).then(|| self.metrics(&positions));
        let unseen = seen.contains(&true).then(|| metrics(seen.iter().positions(|seen| !seen).collect()));
        let only_repeats = matches!(unseen, Some(None)).then_some(Advice::OnlyRepeats);
        let mut assessment = self.describe(metrics((0..seen.len()).collect()), unseen.flatten(), seen)?;
        assessment.advice.splice(..0, only_repeats);
        Ok(assessment)
    }
}

/// All that a report says of one model.
#[derive(Default, Serialize, Deserialize)]
pub struct Assessment<R = TaskResults> {
    pub results: R,
    pub figures: ModelFigures,
    /// Warnings first.
    pub advice: Vec<Advice>,
}

#[derive(Serialize, Deserialize)]
pub enum TaskResults {
    Classifier(Box<ModelResults>),
    Detector(Box<DetectorResults>),
    FaultFinder(Box<AnomalyResults>),
}
ocellus_artifact::artifact!(Assessment, "assessment");

impl<R> Assessment<R> {
    pub(crate) fn of_task(self, task: fn(Box<R>) -> TaskResults) -> Assessment {
        Assessment { results: task(self.results.into()), figures: self.figures, advice: self.advice }
    }
}

impl Assessment {
    /// The figure that the report leads with: a classifier's accuracy, balanced if the classes are uneven, a
    /// detector's mAP50, or a fault finder's ROC AUC. `None` if there is nothing to test on.
    pub fn score(&self) -> Option<f64> {
        match &self.results {
            TaskResults::Classifier(it) => Some(it.test_unseen.as_ref().or(it.test.as_ref())?.headline().1),
            TaskResults::Detector(it) => {
                [&it.test_unseen, &it.test, &it.held_out].into_iter().flatten().next()?.map50
            }
            TaskResults::FaultFinder(it) => it.test_unseen.as_ref().or(it.test.as_ref())?.roc_auc,
        }
    }

    /// Enters the model in a report under `name`, with its advice in words.
    pub fn add_to(self, name: &str, results: &mut Results, figures: &mut Figures) {
        let advice = self.advice.iter().map(Advice::to_string).collect();
        figures.models.insert(name.into(), self.figures);
        match self.results {
            TaskResults::Classifier(it) => {
                drop(results.models.insert(name.into(), ModelResults { advice, ..*it }))
            }
            TaskResults::Detector(it) => {
                drop(results.detectors.insert(name.into(), DetectorResults { advice, ..*it }))
            }
            TaskResults::FaultFinder(it) => {
                drop(results.anomalies.insert(name.into(), AnomalyResults { advice, ..*it }))
            }
        }
    }
}

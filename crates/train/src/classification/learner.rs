//! One model's table applied to some samples.

use itertools::Itertools;
use ndarray::Array2;
use ocellus_core::{ClassId, Error, Family, Result, Sample, Training};

use super::{ClassWeight, Experiment, ModelPlan};

/// Searches and fits. It sees no sample but its own, which is what keeps every held-out figure honest.
pub struct Learner<'a> {
    pub(crate) experiment: &'a Experiment<'a>,
    pub(crate) plan: &'a ModelPlan,
    pub(crate) family: &'a dyn Family,
    pub(crate) samples: Vec<&'a Sample>,
}

/// The rows of some samples' training views, with what a family needs beside them.
pub(crate) struct Examples {
    pub rows: Array2<f32>,
    labels: Vec<ClassId>,
    weights: Vec<f32>,
}

impl<'a> Learner<'a> {
    /// On the training split.
    pub fn new(experiment: &'a Experiment<'a>, plan: &'a ModelPlan) -> Self {
        let family = experiment.context.registry.family(&plan.settings.family).expect("the plan was checked");
        Self { experiment, plan, family, samples: experiment.dataset.train.iter().collect() }
    }

    /// The same model on other samples.
    pub fn on(&self, samples: Vec<&'a Sample>) -> Self {
        Self { samples, ..*self }
    }

    pub(crate) fn feature_samples(&self) -> usize {
        self.plan.settings.feature_samples.unwrap_or(usize::MAX).min(self.samples.len())
    }

    pub(crate) fn examples(&self, rows: Array2<f32>, samples: &[&Sample]) -> Examples {
        let views = rows.nrows() / samples.len();
        let labels = samples.iter().flat_map(|sample| std::iter::repeat_n(sample.class, views)).collect_vec();
        let counts = labels.iter().counts();
        let weight = |class: &ClassId| match &self.plan.settings.class_weight {
            None => 1.0,
            Some(ClassWeight::Rule(_)) => 1.0 / counts[class] as f64,
            Some(ClassWeight::Table(table)) => {
                *table.get(&self.experiment.dataset.classes[class.index()]).unwrap_or(&1.0)
            }
        };
        let mean = labels.iter().map(weight).sum::<f64>() / labels.len() as f64;
        let weights = labels.iter().map(|class| (weight(class) / mean) as f32).collect();
        Examples { rows, labels, weights }
    }

    /// The examples as a family takes them, if they and `held_out` more rows leave it room to work.
    pub(crate) fn training<'e>(
        &self,
        examples: &'e Examples,
        held_out: usize,
        candidates: &[ocellus_core::Params],
    ) -> Result<Training<'e>> {
        let Examples { rows, labels, weights } = examples;
        let memory = self.room_to_work(self.size(rows.nrows(), held_out, rows.ncols()), candidates)?;
        let classes = self.experiment.dataset.classes.len();
        let seed = self.experiment.context.seed;
        Ok(Training { rows: rows.view(), labels, weights, classes, seed, memory })
    }

    /// Refuses settings that these samples cannot serve.
    pub fn check_data(&self) -> Result<()> {
        let (settings, classes) = (&self.plan.settings, &self.experiment.dataset.classes);
        let can_threshold = settings.threshold.is_none() || classes.len() == 2;
        Error::require(can_threshold, "threshold", "used with two classes")?;
        if let Some(ClassWeight::Table(table)) = &settings.class_weight {
            let check = |name: &String| Error::require_known("class", name, classes);
            table.keys().try_for_each(check).map_err(|error| error.under("class_weight"))?;
        }
        Ok(())
    }
}

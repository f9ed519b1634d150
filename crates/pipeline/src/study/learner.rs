//! One model's table applied to some samples.

use itertools::Itertools;
use ndarray::{Array2, Axis};
use ocellus_classifier::{Calibrated, Chain, Classifier, Decision, Member};
use ocellus_core::{ClassId, Error, Family, Result, Sample, Training};

use super::{Search, Study, spread};
use crate::file::{ClassWeight, Design, ModelPlan};
use crate::pipeline::check_known;

/// Searches and fits. It sees no sample but its own, which is what keeps every held-out figure honest.
pub struct Learner<'a> {
    pub(super) study: &'a Study<'a>,
    pub(super) plan: &'a ModelPlan,
    pub(super) family: &'a dyn Family,
    pub(super) samples: Vec<&'a Sample>,
}

/// The rows of some samples' training views, with what a family needs beside them.
pub(super) struct Examples {
    pub rows: Array2<f32>,
    labels: Vec<ClassId>,
    weights: Vec<f32>,
}

impl<'a> Learner<'a> {
    pub fn new(study: &'a Study<'a>, plan: &'a ModelPlan, samples: Vec<&'a Sample>) -> Self {
        let family = study.registry.family(&plan.settings.family).expect("the plan was checked");
        Self { study, plan, family, samples }
    }

    /// The same model on other samples.
    pub fn on(&self, samples: Vec<&'a Sample>) -> Self {
        Self { samples, ..*self }
    }

    /// The classifier that a search chose, fitted to all samples.
    pub fn fit(&self, search: &Search) -> Result<Classifier> {
        let by_design = self.plan.by_design(search.kept.keys().copied());
        let members =
            by_design.iter().map(|(&design, kept)| self.fit_member(&self.plan.designs[design], kept, search));
        Ok(Classifier { decision: self.decision(search), members: members.try_collect()? })
    }

    fn fit_member(&self, design: &Design, candidates: &[usize], search: &Search) -> Result<Member> {
        let (chain, rows) = self.fit_features(design)?;
        let examples = self.examples(rows, &self.samples);
        let training = self.training(&examples, 0, &self.plan.params_of(candidates))?;
        let fit = |candidate: &usize| {
            let model = self.family.fit(&self.plan.candidates[*candidate].params, &training)?;
            Ok(Calibrated { model, sharpness: search.kept[candidate] })
        };
        let models = candidates.iter().map(fit).collect::<Result<_>>()?;
        Ok(Member { chain, views: design.prediction_views.clone(), models })
    }

    /// The fitted chain, and its rows of all samples. With `feature_samples`, only these rows are ever held
    /// whole, and not the longer ones that they are made from.
    fn fit_features(&self, design: &Design) -> Result<(Chain, Array2<f32>)> {
        let (corpus, views) = (&self.study.corpus, &design.training_views);
        let some = spread(&self.samples, self.feature_samples());
        let (chain, rows) =
            self.study.fit_chain(&design.set, &some, &|leaf| corpus.rows(leaf, &some, views))?;
        if some.len() == self.samples.len() {
            return Ok((chain, rows));
        }
        let size = self.size(self.samples.len() * views.len(), 0, rows.ncols());
        drop(rows);
        self.room_to_work(size, &[])?;
        let mut rows = Array2::zeros((size.rows, size.features));
        let batch = some.len().div_ceil(2);
        for (samples, mut rows) in
            self.samples.chunks(batch).zip(rows.axis_chunks_iter_mut(Axis(0), batch * views.len()))
        {
            rows.assign(&chain.rows(&|leaf| corpus.rows(leaf, samples, views))?);
        }
        Ok((chain, rows))
    }

    pub(super) fn feature_samples(&self) -> usize {
        self.plan.settings.feature_samples.unwrap_or(usize::MAX).min(self.samples.len())
    }

    pub(super) fn decision(&self, search: &Search) -> Decision {
        let dataset = &self.study.dataset;
        Decision { classes: dataset.classes.clone(), positive: dataset.positive, threshold: search.threshold }
    }

    pub(super) fn examples(&self, rows: Array2<f32>, samples: &[&Sample]) -> Examples {
        let views = rows.nrows() / samples.len();
        let labels = samples.iter().flat_map(|sample| std::iter::repeat_n(sample.class, views)).collect_vec();
        let counts = labels.iter().counts();
        let weight = |class: &ClassId| match &self.plan.settings.class_weight {
            None => 1.0,
            Some(ClassWeight::Rule(_)) => 1.0 / counts[class] as f64,
            Some(ClassWeight::Table(table)) => {
                *table.get(&self.study.dataset.classes[class.index()]).unwrap_or(&1.0)
            }
        };
        let mean = labels.iter().map(weight).sum::<f64>() / labels.len() as f64;
        let weights = labels.iter().map(|class| (weight(class) / mean) as f32).collect();
        Examples { rows, labels, weights }
    }

    /// The examples as a family takes them, if they and `held_out` more rows leave it room to work.
    pub(super) fn training<'e>(
        &self,
        examples: &'e Examples,
        held_out: usize,
        candidates: &[ocellus_core::Params],
    ) -> Result<Training<'e>> {
        let Examples { rows, labels, weights } = examples;
        let memory = self.room_to_work(self.size(rows.nrows(), held_out, rows.ncols()), candidates)?;
        let classes = self.study.dataset.classes.len();
        Ok(Training { rows: rows.view(), labels, weights, classes, seed: self.study.seed, memory })
    }

    /// Refuses settings that these samples cannot serve.
    pub(super) fn check_data(&self) -> Result<()> {
        let (settings, classes) = (&self.plan.settings, &self.study.dataset.classes);
        Error::require(
            settings.threshold.is_none() || classes.len() == 2,
            "threshold",
            "used with two classes",
        )?;
        if let Some(ClassWeight::Table(table)) = &settings.class_weight {
            let check = |name: &String| check_known("class", name, classes.iter().map(String::as_str));
            table.keys().try_for_each(check).map_err(|error| error.under("class_weight"))?;
        }
        let counts = self.samples.iter().counts_by(|sample| sample.class);
        let (fewest, class) =
            counts.into_iter().map(|(class, count)| (count, class)).min().unwrap_or_default();
        match self.plan.folds {
            Some(folds) if fewest < folds => {
                let class = &classes[class.index()];
                let cause = format!(
                    "the class `{class}` has {fewest} training pictures, fewer than the {folds} folds"
                );
                Err(Error::setting("folds", cause).remedy("add pictures to it, or lower `folds`"))
            }
            _ => Ok(()),
        }
    }
}

//! The final fit of what a search chose.

use itertools::Itertools;
use ndarray::{Array2, Axis};
use ocellus_classifier::{Calibrated, Chain, Classifier, Decision, Member};
use ocellus_core::Result;

use super::plan::Design;
use super::{Learner, Search};
use crate::samples::spread;

impl Learner<'_> {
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
        let (loader, views) = (&self.experiment.loader, &design.training_views);
        let some = spread(&self.samples, self.feature_samples());
        let (chain, rows) =
            self.experiment.fit_chain(&design.set, &some, &|leaf| loader.rows(leaf, &some, views))?;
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
            rows.assign(&chain.rows(&|leaf| loader.rows(leaf, samples, views))?);
        }
        Ok((chain, rows))
    }

    pub(crate) fn decision(&self, search: &Search) -> Decision {
        let dataset = &self.experiment.dataset;
        Decision { classes: dataset.classes.clone(), positive: dataset.positive, threshold: search.threshold }
    }
}

//! The final fit of what a search chose.

use itertools::Itertools;
use ndarray::{Array2, Axis, s};
use ocellus_classifier::{Calibrated, Chain, Classifier, Decision, Familiarity, Leaf, Member, View};
use ocellus_core::Result;

use super::plan::Design;
use super::{Learner, Search};
use crate::samples::{pick, spread};

/// Gives a leaf's rows for some views of the samples at some positions.
pub type Rows<'a> = dyn Fn(&Leaf, &[usize], &[View]) -> Result<Array2<f32>> + 'a;

impl Learner<'_> {
    /// The classifier that a search chose, fitted to all samples.
    pub fn fit(&self, search: &Search) -> Result<Classifier> {
        let by_design = self.plan.by_design(search.kept.keys().copied());
        let members =
            by_design.iter().map(|(&design, kept)| self.fit_member(&self.plan.designs[design], kept, search));
        Ok(Classifier { decision: self.decision(search), members: members.try_collect()? })
    }

    fn fit_member(&self, design: &Design, candidates: &[usize], search: &Search) -> Result<Member> {
        let rows_of = |leaf: &Leaf, positions: &[usize], views: &[View]| {
            self.experiment.loader.rows(leaf, &pick(&self.samples, positions), views)
        };
        let (chain, rows) = self.fit_features(design, &(0..self.samples.len()).collect_vec(), &rows_of)?;
        let examples = self.examples(rows, &self.samples);
        let training = self.training(&examples, 0, &self.plan.params_of(candidates))?;
        let fit = |candidate: &usize| {
            let model = self.family.fit(&self.plan.candidates[*candidate].params, &training)?;
            Ok(Calibrated { model, sharpness: search.kept[candidate] })
        };
        let models = candidates.iter().map(fit).collect::<Result<_>>()?;
        let plain = examples.rows.slice(s![..;design.training_views.len(), ..]);
        let familiarity = match self.plan.settings.familiarity && candidates.contains(&search.winner()) {
            true => Familiarity::fit(plain, &self.samples, training.seed)?,
            false => None,
        };
        Ok(Member { chain, views: design.prediction_views.clone(), models, familiarity })
    }

    /// The chain fitted to the samples at `positions`, and its rows of them. With `feature_samples`, only these rows are
    /// ever held whole, and not the longer ones that they are made from.
    pub(crate) fn fit_features(
        &self,
        design: &Design,
        positions: &[usize],
        rows_of: &Rows,
    ) -> Result<(Chain, Array2<f32>)> {
        let (some, views) = (spread(positions, self.feature_samples()), &design.training_views);
        let (chain, rows) = self
            .experiment
            .fit_chain(&design.set, &pick(&self.samples, &some), &|leaf| rows_of(leaf, &some, views))?;
        if some.len() == positions.len() {
            return Ok((chain, rows));
        }
        let size = self.size(positions.len() * views.len(), 0, rows.ncols());
        drop(rows);
        self.room_to_work(size, &[])?;
        let rows = self.rows_in_batches(&chain, positions, views, rows_of)?;
        Ok((chain, rows))
    }

    pub(crate) fn rows_in_batches(
        &self,
        chain: &Chain,
        positions: &[usize],
        views: &[View],
        rows_of: &Rows,
    ) -> Result<Array2<f32>> {
        let batch = self.plan.settings.feature_samples.map_or(positions.len(), |most| most.div_ceil(2));
        let mut batches =
            positions.chunks(batch).map(|batch| chain.rows(&|leaf| rows_of(leaf, batch, views)));
        let mut rows = batches.next().expect("there is a sample")?;
        rows.reserve_rows(positions.len() * views.len() - rows.nrows()).expect("the rows fit the budget");
        for more in batches {
            rows.append(Axis(0), more?.view()).expect("rows have one length");
        }
        Ok(rows)
    }

    pub(crate) fn decision(&self, search: &Search) -> Decision {
        let dataset = &self.experiment.dataset;
        Decision { classes: dataset.classes.clone(), positive: dataset.positive, threshold: search.threshold }
    }
}

//! Fitting a feature set to training samples.

use itertools::Itertools;
use ndarray::Array2;
use ocellus_classifier::{Chain, Leaf};
use ocellus_core::{Digest, Registry, Result, Sample};
use ocellus_data::{byte_steps, prepare};

use super::{Study, spread};
use crate::file::{Extraction, FeatureSet, Head};
use crate::graph::RELEASE;

/// An extractor learns from no more pixels than this.
const LEARNING_VALUES: usize = 16 << 20;

impl Study<'_> {
    /// The fitted chain, and the rows that it makes of `training`, given a source of each leaf's.
    pub fn fit_chain(
        &self,
        set: &FeatureSet,
        training: &[&Sample],
        rows_of: &dyn Fn(&Leaf) -> Result<Array2<f32>>,
    ) -> Result<(Chain, Array2<f32>)> {
        set.fit(self.registry, self.seed, &|extraction| self.leaf(extraction, training), rows_of)
    }

    /// The leaves of a set that learn nothing, each once.
    pub fn stateless_leaves(&self, set: &FeatureSet) -> Result<Vec<Leaf>> {
        let stateless = set.extractions().into_iter().filter(|extraction| !extraction.learns);
        let leaves: Vec<_> = stateless.map(|extraction| self.leaf(extraction, &[])).try_collect()?;
        Ok(leaves.into_iter().unique_by(|leaf| leaf.identity).collect())
    }

    fn leaf(&self, extraction: &Extraction, training: &[&Sample]) -> Result<Leaf> {
        let identity = (!extraction.learns).then(|| Digest::of_value(&(RELEASE, extraction)));
        let known = || self.leaves.lock().expect("a lookup does not panic");
        if let Some(leaf) = identity.and_then(|identity| known().get(&identity).cloned()) {
            return Ok(leaf);
        }
        let (loading, rest) = byte_steps(&extraction.prepare);
        let finished = |samples: &[&Sample]| -> Result<Vec<_>> {
            Ok(self
                .corpus
                .pictures(samples, loading)?
                .into_iter()
                .map(|picture| prepare(picture, rest))
                .collect())
        };
        let shape = finished(&[&self.dataset.train[0]])?[0].shape;
        let (pictures, seed) = match identity {
            Some(_) => (Vec::new(), 0),
            None => (finished(&spread(training, (LEARNING_VALUES / shape.values()).max(64)))?, self.seed),
        };
        let kind = self.registry.extractor(&extraction.step.name)?;
        let extractor =
            kind.build(&extraction.step.settings, shape, &pictures.iter().collect_vec(), seed)?.into();
        let leaf =
            Leaf { prepare: extraction.prepare.clone(), shape, extractor, identity, cheap: kind.is_cheap() };
        known().extend(identity.map(|identity| (identity, leaf.clone())));
        Ok(leaf)
    }
}

impl FeatureSet {
    /// The fitted chain and its training rows, given a way to build each leaf and a source of its rows.
    pub fn fit(
        &self,
        registry: &Registry,
        seed: u64,
        leaf_of: &dyn Fn(&Extraction) -> Result<Leaf>,
        rows_of: &dyn Fn(&Leaf) -> Result<Array2<f32>>,
    ) -> Result<(Chain, Array2<f32>)> {
        let (head, mut rows) = match &self.head {
            Head::Extract(extraction) => {
                let leaf = leaf_of(extraction)?;
                let rows = rows_of(&leaf)?;
                (ocellus_classifier::Head::Leaf(leaf), rows)
            }
            Head::Concat(parts) => {
                let fitted = parts.iter().map(|part| part.fit(registry, seed, leaf_of, rows_of));
                let (chains, rows) = fitted.collect::<Result<(Vec<_>, Vec<_>)>>()?;
                (ocellus_classifier::Head::Concat(chains), Chain::side_by_side(rows))
            }
        };
        let mut transforms = Vec::new();
        for step in &self.transforms {
            let transform = registry.transform(&step.name)?.fit(&step.settings, rows.view(), seed)?;
            rows = transform.apply(rows);
            transforms.push(transform);
        }
        Ok((Chain { head, transforms }, rows))
    }
}

//! One labelled data set, and the feature sets that are fitted to it.

use std::collections::HashMap;
use std::sync::Mutex;

use itertools::Itertools;
use ndarray::Array2;
use ocellus_classifier::{Chain, Leaf};
use ocellus_core::{Dataset, Digest, RELEASE, Result, Sample};
use ocellus_dataset::{DataSettings, Source, assemble};
use ocellus_picture::{byte_steps, prepare, with_range};

use crate::features::{Extraction, FeatureSet};
use crate::samples::spread;
use crate::{Context, Loader};

/// An extractor learns from no more pixels than this.
const LEARNING_VALUES: usize = 16 << 20;

/// A data set, and the means to learn from it.
pub struct Experiment<'a> {
    pub dataset: Dataset,
    pub loader: Loader<'a>,
    pub context: Context<'a>,
    /// Extractors that learn nothing, by identity; one may be a network that is slow to load.
    leaves: Mutex<HashMap<Digest, Leaf>>,
}

impl<'a> Experiment<'a> {
    /// Lists, checks, groups and splits the pictures of `source`.
    pub fn new(source: &'a Source, settings: &DataSettings, context: Context<'a>) -> Result<Self> {
        let dataset = assemble(source, settings, context.seed, context.cache)?;
        let loader = Loader { source, cache: context.cache };
        Ok(Self { dataset, loader, context, leaves: Mutex::default() })
    }

    /// The fitted chain, and the rows that it makes of `training`, given a source of each leaf's.
    pub fn fit_chain(
        &self,
        set: &FeatureSet,
        training: &[&Sample],
        rows_of: &dyn Fn(&Leaf) -> Result<Array2<f32>>,
    ) -> Result<(Chain, Array2<f32>)> {
        let Context { registry, seed, .. } = self.context;
        set.fit(registry, seed, &|extraction| self.leaf(extraction, training), rows_of)
    }

    /// The leaves of a set that learn nothing, each once.
    pub fn stateless_leaves(&self, set: &FeatureSet) -> Result<Vec<Leaf>> {
        let stateless = set.extractions().into_iter().filter(|extraction| !extraction.learns);
        let leaves: Vec<_> = stateless.map(|extraction| self.leaf(extraction, &[])).try_collect()?;
        Ok(leaves.into_iter().unique_by(|leaf| leaf.identity).collect())
    }

    fn leaf(&self, extraction: &Extraction, training: &[&Sample]) -> Result<Leaf> {
        let extraction = &Extraction {
            prepare: with_range(&extraction.prepare, self.dataset.range),
            ..extraction.clone()
        };
        let identity = (!extraction.learns).then(|| Digest::of_value(&(RELEASE, extraction)));
        let known = || self.leaves.lock().expect("a lookup does not panic");
        if let Some(leaf) = identity.and_then(|identity| known().get(&identity).cloned()) {
            return Ok(leaf);
        }
        let (loading, rest) = byte_steps(&extraction.prepare);
        let finished = |samples: &[&Sample]| -> Result<Vec<_>> {
            let pictures = self.loader.pictures(samples, loading)?;
            Ok(pictures.into_iter().map(|picture| prepare(picture, rest)).collect())
        };
        let shape = finished(&[&self.dataset.train[0]])?[0].shape;
        let (pictures, seed) = match identity {
            Some(_) => (Vec::new(), 0),
            None => {
                (finished(&spread(training, (LEARNING_VALUES / shape.values()).max(64)))?, self.context.seed)
            }
        };
        let kind = self.context.registry.extractor(&extraction.step.name)?;
        let extractor =
            kind.build(&extraction.step.settings, shape, &pictures.iter().collect_vec(), seed)?.into();
        let leaf = Leaf {
            prepare: extraction.prepare.clone(),
            shape,
            extractor,
            identity,
            bits: extraction.bits,
            cheap: kind.is_cheap(),
        };
        known().extend(identity.map(|identity| (identity, leaf.clone())));
        Ok(leaf)
    }
}

//! A feature set with every setting fixed, and its fit.

use ndarray::Array2;
use ocellus_classifier::{Chain, Leaf};
use ocellus_core::{Digest, Params, Prepare, Registry, Result};
use serde::Serialize;

/// Its JSON form identifies it in the store.
#[derive(Clone, Serialize)]
pub struct FeatureSet {
    pub head: Head,
    pub transforms: Vec<Step>,
}

#[derive(Clone, Serialize)]
pub enum Head {
    Extract(Extraction),
    Concat(Vec<FeatureSet>),
}

#[derive(Clone, Serialize)]
pub struct Extraction {
    pub prepare: Vec<Prepare>,
    pub step: Step,
    pub learns: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub bits: Option<u8>,
}

#[derive(Clone, Serialize)]
pub struct Step {
    pub name: String,
    pub settings: Params,
    pub version: u32,
    pub inputs: Option<Digest>,
}

impl FeatureSet {
    pub fn extractions(&self) -> Vec<&Extraction> {
        match &self.head {
            Head::Extract(extraction) => vec![extraction],
            Head::Concat(parts) => parts.iter().flat_map(Self::extractions).collect(),
        }
    }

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

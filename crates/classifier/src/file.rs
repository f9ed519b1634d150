//! A classifier as a tree of parts; `docs/formats.md` describes it.

use itertools::Itertools;
use ocellus_artifact::{Artifact, pack, unpack};
use ocellus_core::{At, Digest, Error, Params, Part, Prepare, Registry, Result, Sample, Shape};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::{Calibrated, Chain, Classifier, Head, Leaf, Member};

const VERSION: u32 = 1;

/// A `.ocellus` file: a classifier or a detector.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ModelFile {
    /// How the model came about, for people to read. Nothing depends on it.
    pub about: Params,
    /// The first eight bytes of each training picture's digest, in rising order.
    pub seen: Vec<u64>,
    pub root: Part,
}

impl ModelFile {
    pub fn new<'a>(root: Part, about: Params, training: impl IntoIterator<Item = &'a Sample>) -> Self {
        Self {
            about,
            seen: training.into_iter().map(|sample| sample.digest.to_u64()).sorted().collect(),
            root,
        }
    }

    /// Whether the model was trained on this very file.
    pub fn has_seen(&self, sample: &Sample) -> bool {
        self.seen.binary_search(&sample.digest.to_u64()).is_ok()
    }
}

impl Artifact for ModelFile {
    const KIND: &'static str = "model";
}

#[derive(Serialize, Deserialize)]
struct LeafSettings {
    prepare: Vec<Prepare>,
    shape: Shape,
    identity: Option<String>,
}

impl Classifier {
    /// The name of a classifier's root part.
    pub const PART: &str = "classifier";

    pub fn save(&self) -> Part {
        node(Self::PART, &self.decision, self.members.iter().map(Member::save))
    }

    pub fn load(part: &Part, registry: &Registry) -> Result<Self> {
        if part.name != Self::PART {
            return Err(Error::new(format!("this model is a {}, not a classifier", part.name))
                .remedy("use it with `ocellus detect`"));
        }
        let members = load_all(&part.children, |member| Member::load(member, registry))?;
        Ok(Self { decision: settings(part)?, members })
    }
}

impl Member {
    fn save(&self) -> Part {
        let models = self.models.iter().map(|fit| node("calibrated", &fit.sharpness, [fit.model.save()]));
        node("member", &self.views, std::iter::once(self.chain.save()).chain(models))
    }

    fn load(part: &Part, registry: &Registry) -> Result<Self> {
        let (chain, models) = first_child(part)?;
        let models = load_all(models, |calibrated| {
            let model = first_child(calibrated)?.0;
            Ok(Calibrated {
                model: registry.family(&model.name)?.load(model)?,
                sharpness: settings(calibrated)?,
            })
        })?;
        Ok(Self { chain: Chain::load(chain, registry)?, views: settings(part)?, models })
    }
}

impl Chain {
    pub fn save(&self) -> Part {
        let head = match &self.head {
            Head::Leaf(Leaf { prepare, shape, extractor, identity, .. }) => {
                let identity = identity.as_ref().map(Digest::to_string);
                node(
                    "leaf",
                    &LeafSettings { prepare: prepare.clone(), shape: *shape, identity },
                    [extractor.save()],
                )
            }
            Head::Concat(parts) => node("concat", &(), parts.iter().map(Self::save)),
        };
        node(
            "chain",
            &(),
            std::iter::once(head).chain(self.transforms.iter().map(|transform| transform.save())),
        )
    }

    pub fn load(part: &Part, registry: &Registry) -> Result<Self> {
        let (head, transforms) = first_child(part)?;
        let head = if head.name == "concat" {
            Head::Concat(load_all(&head.children, |part| Self::load(part, registry))?)
        } else {
            let LeafSettings { prepare, shape, identity } = settings(head)?;
            let extractor = first_child(head)?.0;
            let kind = registry.extractor(&extractor.name)?;
            let identity = identity.and_then(|hex| Digest::from_hex(&hex));
            let extractor = kind.load(extractor)?.into();
            Head::Leaf(Leaf { prepare, shape, extractor, identity, cheap: kind.is_cheap() })
        };
        let transforms = transforms.iter().map(|part| registry.transform(&part.name)?.load(part));
        Ok(Self { head, transforms: transforms.collect::<Result<_>>()? })
    }
}

/// A part that gives the tree its structure. Its settings are JSON, which later releases can add to.
pub fn node(name: &str, settings: &impl Serialize, children: impl IntoIterator<Item = Part>) -> Part {
    pack(name, VERSION, &serde_json::json!(settings).to_string()).with_children(children)
}

/// Reads back the settings of a [`node`].
pub fn settings<T: DeserializeOwned>(part: &Part) -> Result<T> {
    serde_json::from_str(&unpack::<String>(part, VERSION)?).at(format!("the part `{}`", part.name))
}

/// The first child and the others; an error if there is none.
pub fn first_child(part: &Part) -> Result<(&Part, &[Part])> {
    part.children.split_first().ok_or_else(incomplete)
}

/// Loads each part; an error if there is none.
pub fn load_all<T>(parts: &[Part], load: impl Fn(&Part) -> Result<T>) -> Result<Vec<T>> {
    if parts.is_empty() { Err(incomplete()) } else { parts.iter().map(load).collect() }
}

fn incomplete() -> Error {
    Error::new("the model lacks one of its parts").remedy("train it again")
}

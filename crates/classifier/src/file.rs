//! A classifier as a tree of parts; `docs/formats.md` describes it.

use ocellus_artifact::{Rounded, load_children, node, settings, unpack_any, with_repeats, without_repeats};
use ocellus_core::{At, Digest, FileError, Part, Prepare, Registry, Result, Shape};
use ocellus_picture::{SIXTEEN_BITS, with_range};
use serde::{Deserialize, Serialize};

use crate::{Calibrated, Chain, Classifier, Familiarity, Head, Leaf, Member};

#[derive(Serialize, Deserialize)]
struct LeafSettings {
    prepare: Vec<Prepare>,
    shape: Shape,
    identity: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    bits: Option<u8>,
}

const LEAF: &str = "leaf";

/// Version 1 took every 16-bit picture over the whole range of its type.
fn leaf_from_version_1(part: &Part) -> Result<Part> {
    let leaf: LeafSettings = settings(part)?;
    let leaf = LeafSettings { prepare: with_range(&leaf.prepare, Some(SIXTEEN_BITS)), ..leaf };
    Ok(Part { version: 2, ..node(LEAF, &leaf, []) })
}

impl Classifier {
    /// The name of a classifier's root part.
    pub const PART: &str = "classifier";

    pub fn save(&self) -> Part {
        without_repeats(node(Self::PART, &self.decision, self.members.iter().map(Member::save)))
    }

    pub fn load(part: &Part, registry: &Registry) -> Result<Self> {
        let other = FileError::OtherModel { found: part.name.clone(), wanted: Self::PART, command: "detect" };
        (part.name == Self::PART).ok_or(other)?;
        let whole = with_repeats(part)?;
        let members =
            load_children(whole.as_ref().unwrap_or(part), 0, |member| Member::load(member, registry))?;
        Ok(Self { decision: settings(part)?, members })
    }
}

impl Member {
    fn save(&self) -> Part {
        let models = self.models.iter().map(|fit| node("calibrated", &fit.sharpness, [fit.model.save()]));
        let familiarity = self.familiarity.iter().map(Familiarity::save);
        node("member", &self.views, std::iter::once(self.chain.save()).chain(familiarity).chain(models))
    }

    fn load(part: &Part, registry: &Registry) -> Result<Self> {
        let second = part.child(1)?;
        let familiarity =
            (second.name == Familiarity::PART).then(|| Familiarity::load(second)).transpose()?;
        let models = load_children(part, 1 + usize::from(familiarity.is_some()), |calibrated| {
            let model = calibrated.child(0)?;
            let model = registry.family(&model.name)?.load(model)?;
            Ok(Calibrated { model, sharpness: settings(calibrated)? })
        })?;
        Ok(Self {
            chain: Chain::load(part.child(0)?, registry)?,
            views: settings(part)?,
            models,
            familiarity,
        })
    }
}

impl Chain {
    pub fn save(&self) -> Part {
        let head = match &self.head {
            Head::Leaf(Leaf { prepare, shape, extractor, identity, bits, .. }) => {
                let identity = identity.as_ref().map(Digest::to_string);
                let settings =
                    LeafSettings { prepare: prepare.clone(), shape: *shape, identity, bits: *bits };
                Part { version: 2, ..node(LEAF, &settings, [extractor.save()]) }
            }
            Head::Concat(parts) => node("concat", &(), parts.iter().map(Self::save)),
        };
        let transforms = self.transforms.iter().map(|transform| transform.save());
        node("chain", &(), std::iter::once(head).chain(transforms))
    }

    pub fn load(part: &Part, registry: &Registry) -> Result<Self> {
        let head = part.child(0)?;
        let head = if head.name == "concat" {
            Head::Concat(load_children(head, 0, |part| Self::load(part, registry))?)
        } else {
            let text: String = unpack_any(head, &[leaf_from_version_1])?;
            let LeafSettings { prepare, shape, identity, bits } =
                serde_json::from_str(&text).at("the part `leaf`")?;
            bits.is_none_or(|bits| Rounded::BITS.contains(&bits)).ok_or_else(|| head.damaged())?;
            let extractor = head.child(0)?;
            let kind = registry.extractor(&extractor.name)?;
            let identity = identity.and_then(|hex| Digest::from_hex(&hex));
            let extractor = kind.load(extractor)?.into();
            Head::Leaf(Leaf { prepare, shape, extractor, identity, bits, cheap: kind.is_cheap() })
        };
        let transforms = part.children[1..].iter().map(|part| registry.transform(&part.name)?.load(part));
        Ok(Self { head, transforms: transforms.collect::<Result<_>>()? })
    }
}

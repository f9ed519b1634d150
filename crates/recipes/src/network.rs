//! Which pretrained network a run has.

use ocellus_classifier::{Chain, Head, Leaf};
use ocellus_core::{Params, Registry, Result, Shape, params};
use ocellus_metrics::Advice;
use ocellus_picture::prepared_shape;
use ocellus_train::NETWORK_STEP;

use crate::Pretrained;

/// The network that `train` uses unless it is given another.
pub const DEFAULT_NETWORK: &str = "facebook/dinov2-small";
const DEFAULT_COMMIT: &str = "ed25f3a31f01632728cabb09d1542f84ab7b0056";
const DEFAULT_HASH: &str = "8b32450d810ab3239793e7e99ac1dcf8c401a051e0d9e4566a371a8558f45e5f";

pub enum Network {
    Unwanted,
    /// With the advice that says why.
    Missing(Advice),
    Present(Backbone),
}

/// A network whose files are on this machine.
pub struct Backbone {
    /// The settings that name it.
    pub settings: Params,
    /// The length of its embedding.
    pub width: usize,
    /// Whether the user asked for it, so that no other features compete.
    pub is_required: bool,
}

impl Network {
    /// Downloads the network if need be. Only one that the user asked for is an error to be without.
    pub fn find(wish: &Pretrained, registry: &Registry) -> Result<Self> {
        Ok(match wish {
            Pretrained::Network(name) => Self::Present(Backbone::open(name, true, registry)?),
            Pretrained::Auto if registry.extractor(NETWORK_STEP).is_ok() => {
                match Backbone::open(DEFAULT_NETWORK, false, registry) {
                    Ok(backbone) => Self::Present(backbone),
                    Err(error) => {
                        tracing::warn!("going on without the pretrained network: {}", error.cause);
                        Self::Missing(Advice::WithoutNetwork { cause: error.cause })
                    }
                }
            }
            Pretrained::Auto | Pretrained::Never => Self::Unwanted,
        })
    }

    /// What to tell the user of a model that does without it.
    pub fn advice(self) -> Option<Advice> {
        if let Self::Missing(advice) = self { Some(advice) } else { None }
    }
}

impl Backbone {
    pub fn open(name: &str, is_required: bool, registry: &Registry) -> Result<Self> {
        let settings = settings_of(name);
        let width =
            registry.extractor(NETWORK_STEP)?.build(&settings, Shape::rgb(224, 224), &[], 0)?.features();
        Ok(Self { settings, width, is_required })
    }
}

/// The embedding of a network, after the preparation that its publisher gives. It is downloaded if need be.
pub fn embedding(name: &str, registry: &Registry) -> Result<Chain> {
    let (kind, settings) = (registry.extractor(NETWORK_STEP)?, settings_of(name));
    let prepare = kind.preparation(&settings)?.unwrap_or_default();
    let shape = prepared_shape(Shape::rgb(224, 224), &prepare);
    let extractor = kind.build(&settings, shape, &[], 0)?.into();
    let leaf = Leaf { prepare, shape, extractor, identity: None, bits: None, cheap: false };
    Ok(Chain { head: Head::Leaf(leaf), transforms: Vec::new() })
}

fn settings_of(name: &str) -> Params {
    match name {
        DEFAULT_NETWORK => params! { "model": name, "revision": DEFAULT_COMMIT, "hash": DEFAULT_HASH },
        _ => params! { "model": name },
    }
}

//! What a publisher says of a network, from the files of the transformers library or of timm.

use ocellus_artifact::stored;
use ocellus_core::{Error, NetworkError, Prepare, Result};
use ocellus_network::{Network, Precision, Transformer, Weights, dinov2, resnet};
use serde::{Deserialize, Serialize};

use crate::source::Source;

/// Of timm's many ResNets, those with the original stem and blocks.
const RESNETS: [&str; 5] = ["resnet18", "resnet34", "resnet50", "resnet101", "resnet152"];

pub struct Card {
    architecture: Architecture,
    /// Per channel, of values in 0…1.
    mean: [f32; 3],
    deviation: [f32; 3],
    side: u32,
    /// The share of the picture's shorter side that the network sees.
    crop: f64,
}
stored! { Card { architecture: Architecture, mean: [f32; 3], deviation: [f32; 3], side: u32, crop: f64 } }

// Model files hold these by position: add new ones at the end.
#[derive(Serialize, Deserialize)]
enum Architecture {
    Dinov2(Transformer),
    ResNet,
}

impl Card {
    pub fn read(source: &Source) -> Result<Self> {
        let kind: Kind = source.json("config.json")?;
        match kind.model_type.or(kind.architecture).as_deref() {
            Some("dinov2") if !kind.use_swiglu_ffn => Self::of_dinov2(source),
            Some(name) if RESNETS.contains(&name) => Self::of_resnet(source),
            other => Err(NetworkError::UnknownArchitecture {
                model: source.to_string(),
                kind: other.unwrap_or("unknown").into(),
                resnets: RESNETS.join(", "),
            }
            .into()),
        }
    }

    fn of_dinov2(source: &Source) -> Result<Self> {
        let Processor { image_mean, image_std, size, crop_size } = source.json("preprocessor_config.json")?;
        let (side, architecture) = (crop_size.height, Architecture::Dinov2(source.json("config.json")?));
        let crop = f64::from(side) / f64::from(size.shortest_edge);
        Ok(Self { architecture, mean: image_mean, deviation: image_std, side, crop })
    }

    fn of_resnet(source: &Source) -> Result<Self> {
        let Pretrained { mean, std, input_size, crop_pct } =
            source.json::<Timm>("config.json")?.pretrained_cfg;
        let [_, side, _] = input_size;
        Ok(Self { architecture: Architecture::ResNet, mean, deviation: std, side, crop: crop_pct })
    }

    /// The network with these `weights`, a safetensors file.
    pub fn network(&self, weights: &[u8], precision: Precision) -> Result<Network> {
        let weights = Weights::parse(weights)?;
        let description = match self.architecture {
            Architecture::Dinov2(config) => dinov2(&weights, config)?,
            Architecture::ResNet => resnet(&weights)?,
        };
        Network::new(description.normalizing(self.mean, self.deviation), precision)
    }

    /// The publisher scales the picture and then crops it. Cropping first gives the same view with less work.
    pub fn preparation(&self, size: Option<u32>) -> Result<Vec<Prepare>> {
        let side = size.unwrap_or(self.side);
        if let Architecture::Dinov2(Transformer { patch_size, .. }) = self.architecture {
            let wanted = format!("a multiple of {patch_size}, the side of this network's patches");
            Error::require(side.is_multiple_of(patch_size), "size", &wanted)?;
        }
        let trim = Prepare::Trim(self.crop.min(1.0));
        Ok(vec![Prepare::Rgb, Prepare::CenterCrop, trim, Prepare::Resize([side; 2])])
    }
}

#[derive(Deserialize)]
struct Kind {
    model_type: Option<String>,
    architecture: Option<String>,
    #[serde(default)]
    use_swiglu_ffn: bool,
}

#[derive(Deserialize)]
struct Processor {
    image_mean: [f32; 3],
    image_std: [f32; 3],
    size: Scaled,
    crop_size: Cropped,
}

#[derive(Deserialize)]
struct Scaled {
    shortest_edge: u32,
}

#[derive(Deserialize)]
struct Cropped {
    height: u32,
}

#[derive(Deserialize)]
struct Timm {
    pretrained_cfg: Pretrained,
}

#[derive(Deserialize)]
struct Pretrained {
    mean: [f32; 3],
    std: [f32; 3],
    input_size: [u32; 3],
    crop_pct: f64,
}

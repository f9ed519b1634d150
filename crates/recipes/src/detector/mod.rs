//! The pipeline for pictures with boxes, or for crops and backgrounds.

mod cascade;
mod head;
mod objects;

use std::path::Path;

use ocellus_core::{Registry, Result};
use ocellus_train::{DetectionData, DetectorSettings};

use self::cascade::cascade;
use self::head::head;
use self::objects::objects;
use crate::network::Network;
use crate::options::TrainOptions;
use crate::recipe::{Recipe, written};

/// The recipe for the pictures of `data`, which lie at `path`. `label` is that of crops.
pub fn detector(
    name: &str,
    path: &Path,
    data: &DetectionData,
    label: Option<String>,
    options: &TrainOptions,
    registry: &Registry,
) -> Result<Recipe> {
    let objects = objects(data);
    let mut recipe = Recipe::new(name, format!("{} objects", objects.len()), options.seed);
    let mut settings = DetectorSettings {
        boxes: data.boxes.as_ref().map(|_| written(path)),
        crops: data.crops.as_ref().map(|_| written(path)),
        label,
        backgrounds: options.backgrounds.as_deref().map(written),
        group: options.group,
        ..DetectorSettings::default()
    };
    // A network learns an object from its surroundings too, which crops do not have.
    let boxed = data.boxes.as_ref().filter(|_| !objects.is_empty());
    match boxed
        .map(|set| Network::find(&options.pretrained, registry).map(|network| (network, set)))
        .transpose()?
    {
        Some((Network::Present(backbone), set)) => {
            settings.network = Some(backbone.settings);
            settings.head = Some(head(&objects, set.dataset.train.len(), options.effort));
        }
        other => {
            settings.note = other.and_then(|(network, _)| network.advice()).map(|advice| advice.to_string());
            cascade(&mut recipe, &mut settings, &objects, options.effort);
        }
    }
    recipe.file.detectors.insert(name.into(), settings);
    Ok(recipe)
}

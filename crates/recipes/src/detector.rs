//! The pipeline for pictures with boxes, or for crops and backgrounds.

use std::path::Path;

use itertools::Itertools;
use ocellus_core::{ClassId, Params, params};
use ocellus_detect::TrainingSettings;
use ocellus_train::{DetectionData, DetectorSettings, StageSettings};
use serde_json::json;

use crate::options::TrainOptions;
use crate::recipe::{Recipe, edge_channels, written};

/// What to spend on examples, and how far to trust them.
struct Scale {
    /// Positives and negatives.
    scanner: [usize; 2],
    verifier: [usize; 2],
    cascade: Params,
    training: TrainingSettings,
    /// Whether the verifier's rows are cut to their principal components.
    compresses: bool,
}

/// From this many objects on, they cover most of what will be met.
const MANY_OBJECTS: usize = 1000;

/// Few objects need wider changes and a cascade that is slow to give up; more copies of them add little.
fn few() -> Scale {
    Scale {
        scanner: [9000, 18_000],
        verifier: [3000, 4000],
        cascade: params! { "rounds": 800, "differences": 800, "features_per_tree": 200, "leniency": 0.5 },
        training: TrainingSettings { rounds: 2, million_windows: 4.0, rotate: 30.0, ..Default::default() },
        compresses: false,
    }
}

/// Many examples leave many support vectors, which stay quick to compare with only if they are short.
fn many() -> Scale {
    let usual = TrainingSettings::default();
    Scale {
        scanner: [40_000, 80_000],
        verifier: [12_000, 18_000],
        cascade: params! { "learning_rate": 0.5, "features_per_tree": 200, "rows_per_tree": 6000, "leniency": 0.12 },
        training: TrainingSettings {
            million_windows: 45.0,
            rotate: 18.0,
            held_out: 0.12,
            doubts: 40,
            ..usual
        },
        compresses: true,
    }
}

/// Typical objects below this size, in pixels, have no detail for a larger window.
const SMALL_OBJECT: f32 = 48.0;

/// The recipe for the pictures of `data`, which lie at `path`. `label` is that of crops.
pub fn detector(
    name: &str,
    path: &Path,
    data: &DetectionData,
    label: Option<String>,
    options: &TrainOptions,
) -> Recipe {
    let objects = objects(data);
    let rarest = objects.iter().counts_by(|(class, _)| class).into_values().min().unwrap_or(0);
    let Scale { scanner, verifier, cascade, training, compresses } =
        if rarest < MANY_OBJECTS { few() } else { many() };
    let is_small = 2 * objects.iter().filter(|(_, size)| *size < SMALL_OBJECT).count() > objects.len();
    let (window, cell) = if is_small { (40, 4) } else { (60, 6) };
    let stage = |family: &str, features: &str, params, window, step, counts: [usize; 2]| {
        let [positives, negatives] = counts.map(|count| options.effort.pick([count / 4, count, count * 2]));
        let (family, features) = (family.into(), features.into());
        StageSettings { family, features, params, window, step, positives, negatives }
    };
    let settings = DetectorSettings {
        boxes: data.boxes.as_ref().map(|_| written(path)),
        crops: data.crops.as_ref().map(|_| written(path)),
        label,
        backgrounds: options.backgrounds.as_deref().map(written),
        test: None,
        group: options.group,
        iou: DetectorSettings::IOU,
        scanner: stage("cascade", "coarse", cascade, 24, 3, scanner),
        verifier: Some(stage("svm", "fine", params! { "c": 3 }, window, cell, verifier)),
        training,
    };
    let mut recipe = Recipe::new(name, format!("{} objects", objects.len()), options.seed);
    recipe.file.detectors.insert(name.into(), settings);
    let coarse = json!({ "channels": { "shrink": 3, "blur_cells": false, "contrast_floor": 0.02 } });
    recipe.comment(&["features", "coarse"], "For the scanner, which sees every window.");
    recipe.features("coarse", [coarse], None);
    let fine = [edge_channels(cell), json!("sqrt"), json!("balance")];
    recipe.comment(&["features", "fine"], "For the verifier, which sees the scanner's best windows.");
    recipe.features("fine", fine.into_iter().chain(compresses.then(|| json!({ "pca": 320 }))), None);
    recipe
}

/// The class and the size of each object that there is to learn from.
fn objects(data: &DetectionData) -> Vec<(ClassId, f32)> {
    let boxes = data.boxes.iter().flat_map(|set| &set.dataset.train).flat_map(|sample| &sample.boxes);
    let crops =
        data.crops.iter().flat_map(|set| &set.pictures).map(|(_, facts)| facts.fingerprint.shape.bounds());
    let boxes = boxes.filter(|it| !it.ignored).map(|it| (it.class, it.rect.size()));
    boxes.chain(crops.map(|rect| (ClassId(0), rect.size()))).collect()
}

//! The sliding-window detector: a cascade, and an SVM for its best windows.

use itertools::Itertools;
use ocellus_core::{Params, params};
use ocellus_detect::TrainingSettings;
use ocellus_train::{DetectorSettings, StageSettings};
use serde_json::json;

use super::objects::Object;
use crate::options::Effort;
use crate::recipe::{Recipe, edge_channels};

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
        verifier: [8_000, 12_000],
        cascade: params! { "learning_rate": 0.5, "features_per_tree": 200, "rows_per_tree": 6000, "leniency": 0.12 },
        training: TrainingSettings {
            million_windows: 45.0,
            rotate: 18.0,
            held_out: 0.12,
            doubts: 40,
            network_steps: 3200,
            ..usual
        },
        compresses: true,
    }
}

/// Typical objects below this size, in pixels, have no detail for a larger window.
const SMALL_OBJECT: f32 = 48.0;

/// Adds its stages to `settings`, and their features to the recipe.
pub fn cascade(recipe: &mut Recipe, settings: &mut DetectorSettings, objects: &[Object], effort: Effort) {
    let rarest = objects.iter().counts_by(|it| it.class).into_values().min().unwrap_or(0);
    let Scale { scanner, verifier, cascade, training, compresses } =
        if rarest < MANY_OBJECTS { few() } else { many() };
    let is_small = 2 * objects.iter().filter(|it| it.size < SMALL_OBJECT).count() > objects.len();
    let (window, cell) = if is_small { (40, 4) } else { (60, 6) };
    let stage = |family: &str, features: &str, params, window, step, counts: [usize; 2]| {
        let [positives, negatives] = counts.map(|count| effort.pick([count / 4, count, count * 2]));
        let (family, features) = (family.into(), features.into());
        StageSettings { family, features, params, window, step, positives, negatives }
    };
    settings.scanner = Some(stage("cascade", "coarse", cascade, 24, 3, scanner));
    settings.verifier = Some(stage("svm", "fine", params! { "c": 3, "bits": 8 }, window, cell, verifier));
    let network_steps = effort.pick([1, 4, 8]) * training.network_steps / 4;
    settings.training = TrainingSettings { network_steps, ..training };
    let coarse = json!({ "channels": { "shrink": 3, "blur_cells": false, "contrast_floor": 0.02 } });
    recipe.comment(&["features", "coarse"], "For the scanner, which sees every window.");
    recipe.features("coarse", [coarse], None);
    let fine = [edge_channels(cell), json!("sqrt"), json!("balance")];
    recipe.comment(&["features", "fine"], "For the verifier, which sees the scanner's best windows.");
    recipe.features("fine", fine.into_iter().chain(compresses.then(|| json!({ "pca": 320 }))), None);
}

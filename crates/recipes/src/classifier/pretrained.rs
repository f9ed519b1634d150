//! The features and the model on a pretrained network.

use ocellus_core::params;
use ocellus_picture::Augmentation;
use ocellus_train::{ModelSettings, NETWORK_STEP, OneOrMany};
use serde_json::{Value, json};

use super::budget::Budget;
use super::features::all_parts;
use super::framing::Framing;
use super::model::{SUPPORT_BITS, moved};
use super::validation::Validation;
use crate::network::Backbone;
use crate::options::Effort;
use crate::recipe::Recipe;

pub const PRETRAINED_MODEL: &str = "pretrained";
/// The set that has nothing from the network.
pub const CLASSICAL: &str = "classical";
/// With more rows, the support vectors are shortened to keep the model file small, and the search takes a part.
const MANY_ROWS: usize = 4000;
const COMPRESSION_SAMPLES: usize = 6000;
/// With more, an SVM's machines for each pair of classes are larger and less accurate than one linear model.
const MOST_SVM_CLASSES: usize = 20;
/// A later candidate is larger or slower, and has to lead by more than this.
const TOLERANCE: f64 = 0.003;

/// The model, with the feature sets that it is searched over. Of equal sets, the first wins.
pub fn on_network(
    recipe: &mut Recipe,
    network: &Backbone,
    framing: &Framing,
    validation: &Validation,
    budget: &Budget,
    effort: Effort,
) -> ModelSettings {
    let augmentations = augmentations(framing, validation, effort);
    let views = 1 + augmentations.first().map_or(0, |augmentation| augmentation.copies);
    let most_rows = MANY_ROWS.min(budget.most_rows);
    let is_large = validation.finally * views > most_rows;
    let mut sets = network_sets(recipe, network, framing, is_large);
    if framing.is_small && !network.is_required {
        sets.extend(classical_sets(recipe, framing, is_large));
    }
    let head = if validation.classes > MOST_SVM_CLASSES {
        ModelSettings {
            params: params! { "l2": [0.01, 0.1, 0.001] },
            calibrate: true,
            ..ModelSettings::new("logistic", &sets)
        }
    } else {
        let params = params! { "c": [10, 2], "relative_gamma": [0.2, 0.5], "bits": SUPPORT_BITS };
        ModelSettings { params, ..ModelSettings::new("svm", &sets) }
    };
    ModelSettings {
        average_views: usize::from(views > 1 && !framing.is_patch),
        augment: (views > 1).then_some(OneOrMany::Many(augmentations)),
        search_samples: Some(most_rows / views).filter(|&samples| samples < validation.training),
        feature_samples: is_large.then_some(COMPRESSION_SAMPLES.min(budget.most_rows / 2) / views),
        tolerance: TOLERANCE,
        learning_curve: effort > Effort::Quick,
        neighbours: true,
        ..head
    }
}

/// Both take their values from one pass of the network.
fn network_sets(
    recipe: &mut Recipe,
    network: &Backbone,
    framing: &Framing,
    is_large: bool,
) -> Vec<&'static str> {
    let embedding = json!({ NETWORK_STEP: network.settings.clone().with("means", 3) });
    let ([standardize, balance], prepare) =
        (["standardize", "balance"].map(Value::from), Some(framing.for_network()));
    let subject =
        [embedding.clone(), json!({ "first": network.width }), standardize.clone(), balance.clone()];
    recipe.features("subject", subject, prepare.clone());
    recipe.comment(&["features", "subject"], "The network's embedding, which says what a picture shows.");
    let shortened = is_large.then(|| json!({ "pca": 256 }));
    recipe.features(
        "detail",
        [embedding, standardize].into_iter().chain(shortened).chain([balance]),
        prepare,
    );
    recipe.comment(
        &["features", "detail"],
        "The same with the means of earlier blocks, which add texture and colour.",
    );
    vec!["subject", "detail"]
}

fn classical_sets(recipe: &mut Recipe, framing: &Framing, is_large: bool) -> [&'static str; 2] {
    let parts = all_parts(recipe, framing);
    recipe.features(
        CLASSICAL,
        [parts.clone()].into_iter().chain(is_large.then(|| json!({ "pca": 256 }))),
        None,
    );
    recipe.features("classical_short", [parts, json!({ "pca": 64 }), json!({ "balance": 0.5 })], None);
    recipe.features("mixed", [json!({ "concat": ["detail", "classical_short"] })], None);
    ["mixed", CLASSICAL]
}

/// Each copy costs a pass of the network, which needs few of them.
fn augmentations(framing: &Framing, validation: &Validation, effort: Effort) -> Vec<Augmentation> {
    let none = Augmentation::default();
    let affordable =
        (effort.pick([0, MANY_ROWS / 2, 5 * MANY_ROWS]) / validation.finally.max(1)).saturating_sub(1);
    match affordable.min(3) {
        0 => Vec::new(),
        copies if framing.is_patch => vec![Augmentation { mirror: false, ..moved(copies) }],
        _ if effort == Effort::Thorough => vec![Augmentation { copies: 1, mirror: true, ..none }, none],
        _ => Vec::new(),
    }
}

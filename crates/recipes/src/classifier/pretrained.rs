//! The features and the model of `train --pretrained`.

use ocellus_core::params;
use ocellus_search::Scoring;
use ocellus_train::ModelSettings;
use serde_json::json;

use crate::options::Effort;
use crate::recipe::Recipe;

/// The network that `--pretrained` stands for unless it names another.
pub const DEFAULT_NETWORK: &str = "facebook/dinov2-small";

/// A linear model on the embeddings of `network`.
pub fn linear_probe(recipe: &mut Recipe, network: &str, effort: Effort) -> ModelSettings {
    // Multiples of DINOv2's patch. Each takes twice the time of the one before.
    let embedding = json!({ "embedding": { "model": network, "size": effort.pick([112, 154, 224]) } });
    recipe.features("pretrained", [embedding, json!("standardize")], None);
    let why = "Several penalties often make no mistake at all, and only the probabilities tell them apart.";
    recipe.comment(&["models", "pretrained", "scoring"], why);
    ModelSettings {
        params: params! { "l2": json!({ "logspace": [3, -3, 7] }) },
        scoring: Scoring::LogLoss,
        learning_curve: true,
        neighbours: true,
        ..ModelSettings::new("logistic", &["pretrained"])
    }
}

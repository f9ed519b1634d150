//! The features and the model of `train --pretrained`.

use crate::Effort;

/// The network that `--pretrained` stands for unless it names another.
pub const DEFAULT_NETWORK: &str = "facebook/dinov2-small";

/// The pipeline's tables for a linear model on the embeddings of `network`. The model's table comes last, so that
/// settings can be appended to it.
pub fn tables(network: &str, effort: Effort) -> String {
    // Multiples of DINOv2's patch. Each takes twice the time of the one before.
    let size = match effort {
        Effort::Quick => 112,
        Effort::Normal => 154,
        Effort::Thorough => 224,
    };
    let network = toml::Value::from(network);
    format!(
        r#"[features.pretrained]
steps = [{{ embedding = {{ model = {network}, size = {size} }} }}, "standardize"]

[models.pretrained]
family = "logistic"
features = "pretrained"
params.l2 = {{ logspace = [3, -3, 7] }}
# Several penalties often make no mistake at all, and only the probabilities tell them apart.
scoring = "log_loss"
shuffle = true
learning_curve = true
neighbours = true
"#
    )
}

//! The pipeline for class folders.

use ocellus_core::{At, Result};
use ocellus_data::Source;

use crate::ClassifierOptions;

/// The text of a pipeline that trains a classifier on `source`.
pub fn classifier(source: &Source, options: &ClassifierOptions) -> Result<String> {
    let path = std::path::absolute(source.path()).at(source.path().display())?;
    let [name, path] = [options.name.as_str(), &path.to_string_lossy()].map(toml::Value::from);
    Ok(format!(
        r#"name = {name}
seed = {}
choose = true

[data]
source = {path}
prepare = ["gray", "center_crop", {{ resize = [32, 32] }}]

[features.pixels]
steps = ["pixels", "standardize"]

[models.svm]
family = "svm"
features = "pixels"
params.c = [1, 10]
"#,
        options.seed
    ))
}

//! The pipeline for class folders.

use ocellus_core::{At, Result};
use ocellus_data::Source;

use crate::{ClassifierOptions, pretrained};

const PIXELS: &str = r#"[features.pixels]
steps = ["pixels", "standardize"]

[models.svm]
family = "svm"
features = "pixels"
params.c = [1, 10]
"#;

/// The text of a pipeline that trains a classifier on `source`.
pub fn classifier(source: &Source, options: &ClassifierOptions) -> Result<String> {
    let path = std::path::absolute(source.path()).at(source.path().display())?;
    let [name, path] = [options.name.as_str(), &path.to_string_lossy()].map(toml::Value::from);
    let tables = options
        .pretrained
        .as_ref()
        .map_or(PIXELS.to_owned(), |network| pretrained::tables(network, options.effort));
    Ok(format!(
        r#"name = {name}
seed = {}
choose = true

[data]
source = {path}
prepare = ["gray", "center_crop", {{ resize = [32, 32] }}]

{tables}"#,
        options.seed
    ))
}

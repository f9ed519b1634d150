//! The pipeline for class folders.

mod budget;
mod features;
mod framing;
mod model;
mod overview;
#[cfg(test)]
mod tests;
mod validation;

use ocellus_core::{At, Result};
use ocellus_data::{Grouping, Source};
use serde::Serialize;

use self::budget::Budget;
use self::framing::Framing;
use self::overview::Overview;
use self::validation::Validation;
use crate::{ClassifierOptions, pretrained};

/// The text of a pipeline that trains a classifier on `source`.
pub fn classifier(source: &Source, options: &ClassifierOptions) -> Result<String> {
    let path = std::path::absolute(source.path()).at(source.path().display())?;
    pipeline(&path.to_string_lossy(), &Overview::of(source, options.group), options)
}

fn pipeline(path: &str, overview: &Overview, options: &ClassifierOptions) -> Result<String> {
    let validation = Validation::new(overview)?;
    let framing = Framing::new(overview, options.effort);
    let (tables, folds) = match &options.pretrained {
        Some(network) => (pretrained::tables(network, options.effort), validation.folds),
        None => {
            let budget = Budget::new(&framing, &validation, options);
            let (features, names) = features::tables(&framing, &budget, options.effort);
            let folds = validation.folds.min(budget.most_folds());
            (
                features
                    + &model::table(&names, &framing, &budget, options.effort)
                    + &line("scoring", validation.scoring()),
                folds,
            )
        }
    };
    Ok([
        format!("# Written by `ocellus train` for {overview}.\n"),
        "# `ocellus run` on this file gives the same model again; change whatever you like.\n".to_owned(),
        line("name", &options.name),
        line("seed", options.seed),
        line("choose", true),
        data_table(path, &validation, options),
        framing.prepare(&[]),
        format!("\n{tables}"),
        line("folds", folds),
        validation.model_lines(),
        options.threshold.map(|goal| line("threshold", goal)).unwrap_or_default(),
    ]
    .concat())
}

fn data_table(path: &str, validation: &Validation, options: &ClassifierOptions) -> String {
    let lines = [
        Some(line("source", path)),
        options.positive.as_ref().map(|class| line("positive", class)),
        (options.group != Grouping::default()).then(|| line("group", options.group)),
        options.skip_unreadable.then(|| line("skip_unreadable", true)),
        validation.data_lines(),
    ];
    format!("\n[data]\n{}", String::from_iter(lines.into_iter().flatten()))
}

/// `key = value`, quoted as TOML needs it.
fn line(key: &str, value: impl Serialize) -> String {
    let mut line = format!("{key} = ");
    value.serialize(toml::ser::ValueSerializer::new(&mut line)).expect("settings are plain values");
    line + "\n"
}

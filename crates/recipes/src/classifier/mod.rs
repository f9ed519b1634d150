//! The pipeline for labelled pictures.

mod budget;
mod features;
mod framing;
mod model;
mod overview;
mod pretrained;
#[cfg(test)]
mod tests;
mod validation;

use self::model::svm;
use std::path::PathBuf;

use ocellus_core::Result;
use ocellus_dataset::{DataSettings, Source};
use ocellus_search::Scoring;
use ocellus_train::{ClassWeight, ModelSettings, WeightRule};

use self::budget::Budget;
use self::features::feature_sets;
use self::framing::Framing;
use self::overview::Overview;
use self::pretrained::linear_probe;
use self::validation::Validation;
use crate::options::TrainOptions;
use crate::recipe::{Recipe, written};

pub use self::pretrained::DEFAULT_NETWORK;

/// The recipe for a classifier on `source`, within `memory` bytes.
pub fn classifier(name: &str, source: &Source, options: &TrainOptions, memory: usize) -> Result<Recipe> {
    recipe(name, written(source.path()), &Overview::of(source, options.group), options, memory)
}

fn recipe(
    name: &str,
    source: PathBuf,
    overview: &Overview,
    options: &TrainOptions,
    memory: usize,
) -> Result<Recipe> {
    let TrainOptions { effort, group, threshold, skip_unreadable, .. } = *options;
    let (validation, framing) = (Validation::new(overview)?, Framing::new(overview, effort));
    let mut recipe = Recipe::new(name, overview, options.seed);
    let (positive, prepare) = (options.positive.clone(), framing.prepare());
    let mut data = DataSettings { positive, group, skip_unreadable, prepare, ..DataSettings::new(source) };
    let (name, mut model, folds) = match &options.pretrained {
        Some(network) => ("pretrained", linear_probe(&mut recipe, network, effort), validation.folds),
        None => {
            let budget = Budget::new(&framing, &validation, effort, memory);
            let sets = feature_sets(&mut recipe, &framing, &budget, effort);
            let scoring =
                if validation.is_imbalanced { Scoring::BalancedAccuracy } else { Scoring::Accuracy };
            let model = ModelSettings { scoring, ..svm(&mut recipe, &sets, &framing, &budget, effort) };
            ("svm", model, validation.folds.min(budget.most_folds()))
        }
    };
    (model.folds, model.shuffle, model.threshold) = (Some(folds), true, threshold);
    if validation.is_nested {
        (data.hold_out, model.nested) = (0.0, Some(validation::FOLDS));
        recipe.comment(&["data", "hold_out"], "Too few pictures to spare some for a test: see `nested`.");
        let why = "Each picture is scored by a whole search that never saw it.";
        recipe.comment(&["models", name, "nested"], why);
    }
    model.class_weight = validation.is_imbalanced.then_some(ClassWeight::Rule(WeightRule::Balanced));
    let why = "The classes differ much in size, and each is to count the same.";
    recipe.comment(&["models", name, "class_weight"], why);
    recipe.file.data = Some(data);
    recipe.file.models.insert(name.into(), model);
    Ok(recipe)
}

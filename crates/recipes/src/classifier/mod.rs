//! The pipeline for labelled pictures.

mod budget;
mod features;
mod framing;
mod model;
mod overview;
mod pretrained;
#[cfg(test)]
mod tests;
mod trial;
mod validation;

use std::path::PathBuf;

use ocellus_core::Result;
use ocellus_dataset::{DataSettings, Source};
use ocellus_search::Scoring;
use ocellus_train::{ClassWeight, Context, WeightRule};

use self::budget::Budget;
use self::features::feature_sets;
use self::framing::Framing;
use self::model::svm;
use self::overview::Overview;
use self::pretrained::{PRETRAINED_MODEL, on_network};
use self::trial::Trial;
use self::validation::Validation;
use crate::network::{Backbone, Network};
use crate::options::TrainOptions;
use crate::recipe::{Recipe, written};

const CLASSICAL_MODEL: &str = "svm";

/// The recipe for a classifier on `source`.
pub fn classifier(name: &str, source: &Source, options: &TrainOptions, context: Context) -> Result<Recipe> {
    let overview = Overview::of(source, options.group);
    let with = |network: Option<&Backbone>| {
        recipe(name, written(source.path()), &overview, options, context.budget, network)
    };
    let mut classical = with(None)?;
    // Data that the run will refuse is no reason for a download.
    if overview.classes.len() < 2 {
        return Ok(classical);
    }
    match Network::find(&options.pretrained, context.registry)? {
        Network::Present(backbone) => {
            let pretrained = with(Some(&backbone))?;
            match Trial::of(&pretrained.file, source, context)?.filter(Trial::prefers_classical) {
                Some(trial) => classical.comment(&["models", CLASSICAL_MODEL], &trial.to_string()),
                None => return Ok(pretrained),
            }
        }
        without => {
            classical.file.models[CLASSICAL_MODEL].note = without.advice().map(|advice| advice.to_string())
        }
    }
    Ok(classical)
}

fn recipe(
    name: &str,
    source: PathBuf,
    overview: &Overview,
    options: &TrainOptions,
    memory: usize,
    network: Option<&Backbone>,
) -> Result<Recipe> {
    let TrainOptions { effort, group, threshold, skip_unreadable, videos, .. } = *options;
    let (validation, framing) = (Validation::new(overview)?, Framing::new(overview, effort));
    let budget = Budget::new(&framing, &validation, effort, memory);
    let mut recipe = Recipe::new(name, overview, options.seed);
    // Small pictures are split alike whichever features win.
    let prepare =
        if network.is_some() && !framing.is_small { framing.for_network() } else { framing.prepare() };
    let positive = options.positive.clone();
    let mut data =
        DataSettings { positive, group, skip_unreadable, videos, prepare, ..DataSettings::new(source) };
    let (name, mut model) = match network {
        Some(network) => {
            (PRETRAINED_MODEL, on_network(&mut recipe, network, &framing, &validation, &budget, effort))
        }
        None => {
            let sets = feature_sets(&mut recipe, &framing, &budget, effort);
            (CLASSICAL_MODEL, svm(&mut recipe, &sets, &framing, &budget, effort))
        }
    };
    // With pictures to spare, more folds would not sharpen the choice.
    let folds = if model.search_samples.is_some() { validation.folds.min(3) } else { validation.folds };
    (model.folds, model.shuffle, model.threshold) = (Some(folds), true, threshold);
    model.familiarity = true;
    recipe
        .comment(&["models", name, "familiarity"], "A picture unlike all of these gets a score near chance.");
    if validation.is_nested {
        (data.hold_out, model.nested) = (0.0, Some(validation::FOLDS));
        recipe.comment(&["data", "hold_out"], "Too few pictures to spare some for a test: see `nested`.");
        let why = "Each picture is scored by a whole search that never saw it.";
        recipe.comment(&["models", name, "nested"], why);
    }
    if validation.is_imbalanced {
        (model.scoring, model.class_weight) =
            (Scoring::BalancedAccuracy, Some(ClassWeight::Rule(WeightRule::Balanced)));
        let why = "The classes differ much in size, and each is to count the same.";
        recipe.comment(&["models", name, "class_weight"], why);
    }
    recipe.file.data = Some(data);
    recipe.file.models.insert(name.into(), model);
    Ok(recipe)
}

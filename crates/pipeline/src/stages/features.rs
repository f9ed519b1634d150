//! `features:NAME`: the stateless part of a feature set, in the cache for every training picture.

use std::borrow::Cow;

use itertools::Itertools;
use ocellus_classifier::View;
use ocellus_core::{Explanation, Result};
use serde::{Deserialize, Serialize};

use crate::graph::StageId;
use crate::run::Run;

/// How the set sees one picture. The rows themselves are cached picture by picture.
#[derive(Serialize, Deserialize)]
pub struct Features(pub Vec<Explanation>);
ocellus_artifact::artifact!(Features, "features");

pub fn features(run: &Run, name: &str) -> Result<Features> {
    run.stage(StageId::Features(name.to_owned()), || {
        let experiment = run.experiment();
        let training = experiment.dataset.train.iter().collect_vec();
        let variants = &run.pipeline.feature_sets.0[name];
        // A set that may lose a search on a few samples is not worth computing for all of them.
        let mut users =
            run.pipeline.models.values().filter(|plan| plan.features.iter().any(|used| used == name));
        let is_needed_whole = users.any(|plan| plan.settings.search_samples.is_none());
        let mut explanations = Vec::new();
        for (index, variant) in variants.iter().enumerate() {
            for leaf in experiment.stateless_leaves(&variant.value)? {
                if is_needed_whole && !leaf.cheap {
                    experiment.loader.visit_rows(&leaf, &training, &[View::default()], |_, _| ())?;
                }
                if index == 0 {
                    let picture = experiment.loader.pictures(&training[..1], leaf.loading_steps())?.remove(0);
                    explanations.extend(leaf.extractor.explain(&leaf.finish(Cow::Owned(picture))));
                }
            }
        }
        Ok(Features(explanations))
    })
}

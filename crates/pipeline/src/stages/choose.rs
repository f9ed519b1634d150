//! `choose`: the model that cross-validation prefers. The test split has no say.

use itertools::Itertools;
use ocellus_artifact::Artifact;
use ocellus_classifier::ModelFile;
use ocellus_core::Result;
use serde::{Deserialize, Serialize};

use super::model;
use crate::graph::Task;
use crate::run::Run;

#[derive(Serialize, Deserialize)]
pub struct Choice {
    pub name: String,
    /// The model fitted to the test pictures too, where holding them out was our own choice.
    pub refitted: Option<ModelFile>,
}

impl Artifact for Choice {
    const KIND: &'static str = "choice";
}

pub fn choose(run: &Run) -> Result<Choice> {
    run.stage(Task::Choose, || {
        let names = run.pipeline.models.keys().collect_vec();
        let score = |name: &&String| Ok(model::search(run, name)?.best().cv_score.unwrap_or_default());
        let scores = names.iter().map(score).collect::<Result<Vec<_>>>()?;
        let name = names[ocellus_search::ranked(&scores)[0]].clone();
        let dataset = &run.study().dataset;
        let everything = || dataset.train.iter().merge_by(&dataset.test, |a, b| a.path <= b.path).collect();
        let refits = !dataset.test_given && !dataset.test.is_empty();
        let refitted = refits.then(|| model::fit_to(run, &name, everything())).transpose()?;
        Ok(Choice { name, refitted })
    })
}

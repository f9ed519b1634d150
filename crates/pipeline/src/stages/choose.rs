//! `choose`: the model that cross-validation prefers. The test split has no say.

use itertools::Itertools;
use ocellus_artifact::ModelFile;
use ocellus_core::Result;
use ocellus_search::ranked;
use ocellus_train::{Classification, Task};
use serde::{Deserialize, Serialize};

use super::task::search;
use crate::graph::StageId;
use crate::run::Run;

#[derive(Serialize, Deserialize)]
pub struct Choice {
    pub name: String,
    /// The model fitted to the test pictures too, where holding them out was our own choice.
    pub refitted: Option<ModelFile>,
}
ocellus_artifact::artifact!(Choice, "choice");

pub fn choose(run: &Run) -> Result<Choice> {
    run.stage(StageId::Choose, || {
        let names = run.pipeline.models.keys().collect_vec();
        let score = |name: &&String| Ok(search(run, name)?.best().cv_score.unwrap_or_default());
        let scores = names.iter().map(score).collect::<Result<Vec<_>>>()?;
        let name = names[ranked(&scores)[0]].clone();
        let dataset = &run.experiment().dataset;
        let refit = || {
            let everything = dataset.train.iter().merge_by(&dataset.test, |a, b| a.path <= b.path).collect();
            let (learner, mut search) = (run.learner(&name).on(everything), search(run, &name)?);
            if search.threshold.is_some() {
                search = learner.recalibrated(search, false)?;
            }
            Classification { learner, search }.fit()
        };
        let refitted =
            (!dataset.test_given && !dataset.test.is_empty()).then(refit).transpose()?.map(|it| it.file);
        Ok(Choice { name, refitted })
    })
}

//! Whether small pictures are better described without the network. Classical features are cheap enough for many more
//! copies and candidates, so they then get a pipeline of their own.

use std::fmt;

use ocellus_core::Result;
use ocellus_dataset::Source;
use ocellus_pipeline::PipelineFile;
use ocellus_train::{Context, Experiment, FeatureSets, Learner, ModelPlan, ModelSettings};

use super::pretrained::{CLASSICAL, PRETRAINED_MODEL};

const PICTURES: usize = 2000;
/// The lead that is worth a network's time and size. The classical features' copies make up for a smaller one.
const LEAST_LEAD: f64 = 0.01;

/// The best cross-validated scores on some training pictures.
pub struct Trial {
    classical: f64,
    with_network: f64,
}

impl Trial {
    /// There is none unless classical features compete in `file`. Nor is there without a test split: every picture
    /// is then tested on, so only the pipeline's own search may choose.
    pub fn of(file: &PipelineFile, source: &Source, context: Context) -> Result<Option<Self>> {
        let Some(data) = file.data.as_ref().filter(|_| file.features.contains_key(CLASSICAL)) else {
            return Ok(None);
        };
        let experiment = Experiment::new(source, data, context)?;
        if experiment.dataset.test.is_empty() {
            return Ok(None);
        }
        let model = file.models[PRETRAINED_MODEL].clone();
        let settings = ModelSettings {
            search_samples: Some(PICTURES.min(model.search_samples.unwrap_or(PICTURES))),
            ..model
        };
        let sets = FeatureSets::new(&file.features, &data.prepare, context.registry)?;
        let plan = ModelPlan::new(&settings, &sets, context.registry, context.seed)?;
        tracing::info!("comparing the network's features with classical ones");
        let candidates = Learner::new(&experiment, &plan).candidate_scores()?;
        let best = |is_classical: bool| {
            let own = candidates.iter().filter(|it| it.features.starts_with(CLASSICAL) == is_classical);
            own.filter_map(|it| it.cv_score).reduce(f64::max)
        };
        Ok(best(true).zip(best(false)).map(|(classical, with_network)| Self { classical, with_network }))
    }

    pub fn prefers_classical(&self) -> bool {
        self.with_network - self.classical <= LEAST_LEAD
    }
}

impl fmt::Display for Trial {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { classical, with_network } = self;
        write!(
            f,
            "A pretrained network had no clear lead on the training pictures: {with_network:.3} against {classical:.3}."
        )
    }
}

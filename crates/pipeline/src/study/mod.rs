//! Learning classifiers from one data set: the work behind the stages.

mod assessment;
mod corpus;
mod cross_validation;
mod exhibits;
mod features;
mod learner;
mod memory;
mod search;

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Mutex;

pub use assessment::{Assessment, Predictions};
pub use corpus::Corpus;
pub use learner::Learner;
pub use memory::default_budget;
use ocellus_artifact::Store;
use ocellus_classifier::Leaf;
use ocellus_core::results::{ClassCounts, DataSummary};
use ocellus_core::{ClassId, Dataset, Digest, Registry, Result, Sample};
use ocellus_data::Source;
pub use search::Search;

use crate::Pipeline;

/// A data set, and the means to learn from it.
pub struct Study<'a> {
    pub dataset: Dataset,
    pub corpus: Corpus<'a>,
    pub registry: &'a Registry,
    pub seed: u64,
    budget: usize,
    /// Extractors that learn nothing, by identity; one may be a network that is slow to load.
    leaves: Mutex<HashMap<Digest, Leaf>>,
}

impl<'a> Study<'a> {
    /// Reads the pipeline's data, if it has models to run.
    pub fn open(pipeline: &'a Pipeline, store: &'a Store) -> Result<Option<Self>> {
        let Some((settings, path)) = pipeline.file.data.as_ref().zip(pipeline.source_path()?) else {
            return Ok(None);
        };
        let (source, seed) = (Source::open(&path)?, pipeline.file.seed);
        let dataset = ocellus_data::assemble(&source, settings, seed, store).map_err(|error| {
            if error.setting.is_empty() { error } else { pipeline.locate(error.under("data")) }
        })?;
        let budget = pipeline.options.memory.unwrap_or_else(default_budget);
        let corpus = Corpus { source, store };
        let study =
            Self { dataset, corpus, registry: &pipeline.registry, seed, budget, leaves: Mutex::default() };
        for (name, plan) in &pipeline.models {
            let learner = Learner::new(&study, plan, study.dataset.train.iter().collect());
            learner.check_data().map_err(|error| pipeline.locate(error.under(name).under("models")))?;
        }
        Ok(Some(study))
    }
}

impl Pipeline {
    pub(crate) fn source_path(&self) -> Result<Option<PathBuf>> {
        let data = self.file.data.as_ref().filter(|_| !self.models.is_empty());
        let what = "the data (a folder or a zip with a folder per class, or a CSV of path and label)";
        data.map(|data| self.existing(&["data", "source"], &data.source, what, data.url.as_deref()))
            .transpose()
    }
}

/// The identity of a list of samples. Groups count by who is in them, not by their numbers.
pub fn digest_of<'a>(samples: impl IntoIterator<Item = &'a Sample>) -> Digest {
    let mut first_of_group = HashMap::new();
    let mut bytes = Vec::new();
    for (position, sample) in samples.into_iter().enumerate() {
        let group: u32 = *first_of_group.entry(sample.group).or_insert(position as u32);
        bytes.extend([sample.class.0, group, sample.path.len() as u32].map(u32::to_le_bytes).as_flattened());
        bytes.extend(sample.digest.0);
        bytes.extend(sample.path.as_bytes());
    }
    Digest::of(&bytes)
}

pub fn summarize(dataset: &Dataset, source: &Source) -> DataSummary {
    let mut counts = vec![ClassCounts::default(); dataset.classes.len()];
    dataset.train.iter().for_each(|sample| counts[sample.class.index()].train += 1);
    dataset.test.iter().for_each(|sample| counts[sample.class.index()].test += 1);
    DataSummary {
        source: source.name().to_owned(),
        digest: digest_of(&dataset.train).to_string(),
        test_digest: digest_of(&dataset.test).to_string(),
        classes: dataset.classes.iter().cloned().zip(counts).collect(),
        positive: dataset.positive.map(|class| dataset.classes[class.index()].clone()),
        test_given: dataset.test_given,
        test_seen: dataset.test_seen.iter().filter(|&&seen| seen).count(),
        skipped: dataset.skipped.clone(),
    }
}

fn pick<T: Copy>(all: &[T], positions: &[usize]) -> Vec<T> {
    positions.iter().map(|&position| all[position]).collect()
}

/// At most `most` of them, evenly spaced.
pub fn spread<T: Copy>(all: &[T], most: usize) -> Vec<T> {
    let count = all.len().min(most);
    (0..count).map(|index| all[index * all.len() / count]).collect()
}

fn classes_of(samples: &[&Sample]) -> Vec<ClassId> {
    samples.iter().map(|sample| sample.class).collect()
}

//! Lists of samples: their identity, their summary, and parts of them.

use std::collections::HashMap;

use ocellus_core::{ClassCounts, ClassId, DataSummary, Dataset, Digest, Sample};
use ocellus_dataset::Source;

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
        groups: dataset.groups.clone(),
        range: dataset.range,
        skipped: dataset.skipped.clone(),
    }
}

pub fn pick<T: Copy>(all: &[T], positions: &[usize]) -> Vec<T> {
    positions.iter().map(|&position| all[position]).collect()
}

/// At most `most` of them, evenly spaced.
pub fn spread<T: Copy>(all: &[T], most: usize) -> Vec<T> {
    let count = all.len().min(most);
    (0..count).map(|index| all[index * all.len() / count]).collect()
}

pub fn classes_of(samples: &[&Sample]) -> Vec<ClassId> {
    samples.iter().map(|sample| sample.class).collect()
}

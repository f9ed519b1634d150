//! A fault finder on the pictures of a set.

use itertools::Itertools;
use ocellus_anomaly::{FaultFinder, Inspection};
use ocellus_artifact::Cache;
use ocellus_core::Result;
use ocellus_dataset::{InspectionSet, Specimen};

pub fn inspect(
    finder: &FaultFinder,
    set: &InspectionSet,
    specimens: &[&Specimen],
    cache: &dyn Cache,
) -> Result<Vec<Inspection>> {
    let files = specimens.iter().map(|it| (it.sample.digest, it.facts.fingerprint.shape)).collect_vec();
    finder.inspect_files(&files, &|at| set.picture(&specimens[at].sample.path, finder.range), cache)
}

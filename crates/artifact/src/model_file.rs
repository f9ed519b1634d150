//! The model file; `docs/formats.md` describes it.

use ocellus_core::{Digest, Params, Part, RELEASE, Sample};
use serde::{Deserialize, Serialize};

/// A `.ocellus` file: a model of any task.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ModelFile {
    /// How the model came about, for people to read. Nothing depends on it.
    pub about: Params,
    /// The first eight bytes of each training picture's digest, in rising order.
    pub seen: Vec<u64>,
    pub root: Part,
}

impl ModelFile {
    /// `about` gains the number of `training` pictures and the release.
    pub fn new(root: Part, about: Params, training: &[&Sample]) -> Self {
        let mut seen: Vec<_> = training.iter().map(|sample| sample.digest.to_u64()).collect();
        seen.sort_unstable();
        Self { about: about.with("training_pictures", seen.len()).with("ocellus", RELEASE), seen, root }
    }

    /// Whether the model was trained on this very file.
    pub fn has_seen(&self, file: Digest) -> bool {
        self.seen.binary_search(&file.to_u64()).is_ok()
    }
}
crate::artifact!(ModelFile, "model");

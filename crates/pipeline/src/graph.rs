//! The stages of a pipeline, what each needs, and the key under which its result is stored.

use indexmap::IndexMap;
use itertools::Itertools;
use ocellus_artifact::Artifact;
use ocellus_core::{Digest, RELEASE};
use serde_json::Value;

/// The settings under which a stage holds the digests of the pictures that it depends on.
pub const TRAINING_PICTURES: &str = "training pictures";
pub const TEST_PICTURES: &str = "test pictures";

/// Stages by name, each after all that it needs.
#[derive(Default)]
pub struct Graph(pub IndexMap<String, Stage>);

pub struct Stage {
    pub id: StageId,
    /// Of the artifact that the stage leaves.
    pub kind: &'static str,
    pub needs: Vec<String>,
    /// All that shapes the result, besides the results of other stages.
    pub settings: Value,
    pub key: Digest,
}

#[derive(Clone, PartialEq)]
pub enum StageId {
    Data,
    Features(String),
    Search(String),
    Fit(String),
    Evaluate(String),
    Choose,
    Scan(String),
    Detector(String),

    Report,
}

impl StageId {
    pub fn name(&self) -> String {
        match self {
            Self::Data => "data".into(),
            Self::Features(name) => format!("features:{name}"),
            Self::Search(name) => format!("search:{name}"),
            Self::Fit(name) => format!("fit:{name}"),
            Self::Evaluate(name) => format!("evaluate:{name}"),
            Self::Choose => "choose".into(),
            Self::Scan(name) => format!("scan:{name}"),
            Self::Detector(name) => format!("detector:{name}"),
            Self::Report => "report".into(),
        }
    }
}

impl Graph {
    /// Adds a stage whose result is a `T`.
    pub fn add<T: Artifact>(
        &mut self,
        id: StageId,
        needs: impl IntoIterator<Item = StageId>,
        settings: Value,
    ) {
        let needs = needs.into_iter().map(|need| need.name()).unique().collect_vec();
        // A stage names the pictures that it depends on among its settings, so new test pictures refit nothing.
        let inputs = needs.iter().filter(|need| self.0[*need].id != StageId::Data);
        let inputs = inputs.map(|need| (need, self.0[need].key));
        let key = Digest::of_value(&(RELEASE, T::KIND, &settings, inputs.collect_vec()));
        self.0.insert(id.name(), Stage { id, kind: T::KIND, needs, settings, key });
    }
}

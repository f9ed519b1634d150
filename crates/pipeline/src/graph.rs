//! The stages of a pipeline, what each needs, and the key under which its result is stored.

use indexmap::IndexMap;
use itertools::Itertools;
use ocellus_artifact::Artifact;
use ocellus_classifier::ModelFile;
use ocellus_core::{Dataset, Digest, Result};
use serde_json::{Value, json};

use crate::Pipeline;
use crate::detection::{Assessed, Inputs};
use crate::file::ModelPlan;
use crate::stages::{self, choose::Choice, features::Features, report::Report, scan::Scanned};
use crate::study::{Assessment, Search, digest_of};

/// Part of every key, so that a release never takes another's results for its own.
pub const RELEASE: &str = env!("CARGO_PKG_VERSION");

/// The settings under which a stage holds the digests of the pictures that it depends on.
pub const TRAINING_PICTURES: &str = "training pictures";
pub const TEST_PICTURES: &str = "test pictures";

/// Stages by name, each after all that it needs.
#[derive(Default)]
pub struct Graph(pub IndexMap<String, Stage>);

pub struct Stage {
    pub task: Task,
    pub needs: Vec<String>,
    /// All that shapes the result, besides the results of other stages.
    pub settings: Value,
    pub key: Digest,
}

#[derive(Clone, PartialEq)]
pub enum Task {
    Data,
    Features(String),
    Search(String),
    Fit(String),
    Evaluate(String),
    Choose,
    Scan(String),
    Detector(String),
    EvaluateDetector(String),
    Report,
}

impl Task {
    pub fn name(&self) -> String {
        match self {
            Self::Data => "data".into(),
            Self::Features(name) => format!("features:{name}"),
            Self::Search(name) => format!("search:{name}"),
            Self::Fit(name) => format!("fit:{name}"),
            Self::Evaluate(name) | Self::EvaluateDetector(name) => format!("evaluate:{name}"),
            Self::Choose => "choose".into(),
            Self::Scan(name) => format!("scan:{name}"),
            Self::Detector(name) => format!("detector:{name}"),
            Self::Report => "report".into(),
        }
    }

    /// The kind of artifact that the stage leaves.
    pub fn kind(&self) -> &'static str {
        match self {
            Self::Data => Dataset::KIND,
            Self::Features(_) => Features::KIND,
            Self::Search(_) => Search::KIND,
            Self::Fit(_) => ModelFile::KIND,
            Self::Evaluate(_) => Assessment::KIND,
            Self::Choose => Choice::KIND,
            Self::Scan(_) => Scanned::KIND,
            Self::Detector(_) => stages::detector::Fitted::KIND,
            Self::EvaluateDetector(_) => Assessed::KIND,
            Self::Report => Report::KIND,
        }
    }
}

impl Graph {
    pub fn new(
        pipeline: &Pipeline,
        dataset: Option<&Dataset>,
        detectors: &IndexMap<String, Inputs>,
    ) -> Result<Self> {
        let mut graph = Self::default();
        if let Some(dataset) = dataset {
            graph.add_classification(pipeline, dataset);
        }
        for (name, scan) in pipeline.file.scans.iter().filter(|(name, _)| pipeline.wants(name)) {
            let inputs = stages::scan::Inputs::open(pipeline, name)?.digest()?;
            let settings =
                json!({ "model": scan.model, "step": scan.step, "pictures or truth": inputs.to_string() });
            graph.add(Task::Scan(name.clone()), [Task::Fit(scan.model.clone())], settings);
        }
        for (name, inputs) in detectors {
            let (training, test) = stages::detector::settings(pipeline, name, inputs)?;
            graph.add(Task::Detector(name.clone()), [], training);
            if let Some(test) = test {
                graph.add(Task::EvaluateDetector(name.clone()), [Task::Detector(name.clone())], test);
            }
        }
        let all = graph.0.values().map(|stage| stage.task.clone()).collect_vec();
        let data = graph.0.get(&Task::Data.name()).map(|data| data.key.to_string());
        graph.add(Task::Report, all, json!({ "name": pipeline.name, "data": data }));
        Ok(graph)
    }

    pub fn stage(&self, task: &Task) -> &Stage {
        &self.0[&task.name()]
    }

    fn add_classification(&mut self, pipeline: &Pipeline, dataset: &Dataset) {
        let training = Digest::of_value(&(digest_of(&dataset.train), &dataset.classes)).to_string();
        let test =
            Digest::of_value(&(digest_of(&dataset.test), &dataset.test_seen, dataset.test_given)).to_string();
        let source =
            pipeline.file.data.as_ref().and_then(|data| data.source.file_name()).map(|n| n.to_string_lossy());
        let rest = json!({ "source": source, "positive": dataset.positive, "skipped": dataset.skipped });
        self.add(Task::Data, [], merged(json!({ TRAINING_PICTURES: training, TEST_PICTURES: test }), rest));

        for name in pipeline.models.values().flat_map(|plan| &plan.features).unique() {
            let sets = pipeline.feature_sets[name].iter().map(|variant| &variant.value).collect_vec();
            let resolved = Digest::of_value(&(sets, pipeline.file.seed)).to_string();
            let rest = json!({ "preparation, inputs or seed": resolved, TRAINING_PICTURES: training });
            self.add(
                Task::Features(name.clone()),
                [Task::Data],
                merged(json!(pipeline.file.features[name]), rest),
            );
        }
        for (name, plan) in &pipeline.models {
            self.add_model(name, plan, dataset, &test);
        }
        if pipeline.chooses() {
            let fits = pipeline.models.keys().map(|name| Task::Fit(name.clone()));
            self.add(Task::Choose, fits, json!({ TEST_PICTURES: (!dataset.test_given).then_some(&test) }));
        }
    }

    fn add_model(&mut self, name: &str, plan: &ModelPlan, dataset: &Dataset, test: &str) {
        let rest =
            json!({ "positive": dataset.positive, "family, its inputs or seed": plan.learner.to_string() });
        let mut settings = merged(json!(plan.settings), rest);
        let [nested, neighbours] = ["nested", "neighbours"].map(|key| settings[key].take());
        let features = plan.features.iter().map(|name| Task::Features(name.clone()));
        let fit = Task::Fit(name.to_owned());
        if plan.folds.is_some() {
            self.add(Task::Search(name.to_owned()), features, settings);
            self.add(fit.clone(), [Task::Search(name.to_owned())], json!({}));
        } else {
            self.add(fit.clone(), features, settings);
        }
        let settings = json!({ TEST_PICTURES: test, "nested": nested, "neighbours": neighbours });
        self.add(Task::Evaluate(name.to_owned()), [fit], settings);
    }

    fn add(&mut self, task: Task, needs: impl IntoIterator<Item = Task>, settings: Value) {
        let needs = needs.into_iter().map(|need| need.name()).unique().collect_vec();
        // A stage names the pictures that it depends on among its settings, so new test pictures refit nothing.
        let inputs =
            needs.iter().filter(|need| self.0[*need].task != Task::Data).map(|need| (need, self.0[need].key));
        let key = Digest::of_value(&(RELEASE, task.kind(), &settings, inputs.collect_vec()));
        self.0.insert(task.name(), Stage { task, needs, settings, key });
    }
}

fn merged(mut table: Value, more: Value) -> Value {
    if let (Value::Object(table), Value::Object(more)) = (&mut table, more) {
        table.extend(more);
    }
    table
}

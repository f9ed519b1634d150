//! Takes a stage's result from the store, or computes it.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::time::Instant;

use indexmap::IndexMap;
use ocellus_artifact::Artifact;
use ocellus_core::{Dataset, Result};
use ocellus_train::{Context, Experiment, Learner, default_budget};
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::graph::{Graph, Stage, StageId};
use crate::record::StageRecord;
use crate::{Inputs, Pipeline, RunRecord, Store};

/// A pipeline with its data in hand. A stage asks for the results that it needs, and each is read from the
/// store or computed, so a stage can run alone and a lost entry is never fatal.
pub struct Run<'a> {
    pub pipeline: &'a Pipeline,
    pub store: &'a Store,
    pub graph: Graph,
    pub inputs: &'a Inputs,
    pub context: Context<'a>,
    /// If the pipeline has models.
    pub experiment: Option<Experiment<'a>>,
    read_for_data: BTreeSet<String>,
    records: RefCell<IndexMap<String, StageRecord>>,
    started: Instant,
}

/// The entries that a stage used on its way, which stay useful for as long as its result does.
#[derive(Serialize, Deserialize)]
struct Uses(BTreeSet<String>);
ocellus_artifact::artifact!(Uses, "uses");

impl<'a> Run<'a> {
    /// A run whose graph is still empty.
    pub fn new(
        pipeline: &'a Pipeline,
        inputs: &'a Inputs,
        store: &'a Store,
        started: Instant,
    ) -> Result<Self> {
        let _span = tracing::info_span!("data").entered();
        let budget = pipeline.options.memory.unwrap_or_else(default_budget);
        let context =
            Context { registry: &pipeline.registry, cache: store, seed: pipeline.file.seed, budget };
        let data = inputs.source.as_ref().zip(pipeline.file.data.as_ref());
        let (experiment, read_for_data) = store
            .watch(|| data.map(|(source, settings)| Experiment::new(source, settings, context)).transpose());
        let experiment = experiment.map_err(|error| {
            if error.setting.is_empty() { error } else { pipeline.locate(error.under("data")) }
        })?;
        let (graph, records) = Default::default();
        let run =
            Self { pipeline, store, graph, inputs, context, experiment, read_for_data, records, started };
        for name in pipeline.models.keys() {
            run.learner(name)
                .check_data()
                .map_err(|error| pipeline.locate(error.under(name).under("models")))?;
        }
        Ok(run)
    }

    /// A stage's result: from the store, or else computed and stored. One that the graph lacks is only computed.
    pub fn stage<T: Artifact>(&self, id: StageId, compute: impl FnOnce() -> Result<T>) -> Result<T> {
        let (name, cache) = (id.name(), self.context.cache);
        let Some(&Stage { key, .. }) = self.graph.0.get(&name) else { return compute() };
        let _span = tracing::info_span!("stage", name).entered();
        // The data had to be read before any key was known.
        let start = if id == StageId::Data { self.started } else { Instant::now() };
        let stored = cache.get(key);
        let cached = stored.is_some();
        let value = if let Some(value) = stored {
            cache.keep(cache.get(key).map_or_default(|Uses(names)| Vec::from_iter(names)));
            value
        } else {
            let (value, uses) = self.store.watch(compute);
            let value = value.map_err(|error| error.at(&name))?;
            cache.put(key, &Uses(uses))?;
            cache.put(key, &value)?;
            tracing::info!("{name} took {:.2} s", start.elapsed().as_secs_f64());
            value
        };
        let mut records = self.records.borrow_mut();
        if !cached || !records.contains_key(&name) {
            records
                .insert(name.clone(), StageRecord { name, cached, seconds: start.elapsed().as_secs_f64() });
        }
        Ok(value)
    }

    /// The stage `data`, whose work was done when the run began.
    pub fn dataset(&self) -> Result<Dataset> {
        self.stage(StageId::Data, || {
            self.context.cache.keep(Vec::from_iter(self.read_for_data.clone()));
            Ok(self.experiment().dataset.clone())
        })
    }

    pub fn is_stored(&self, id: &StageId) -> bool {
        let stage = &self.graph.0[&id.name()];
        self.store.holds(stage.kind, stage.key)
    }

    pub fn experiment(&self) -> &Experiment<'a> {
        self.experiment.as_ref().expect("only a pipeline with models has stages that ask")
    }

    /// A model with the training split.
    pub fn learner(&self, model: &str) -> Learner<'_> {
        Learner::new(self.experiment(), &self.pipeline.models[model])
    }

    pub fn record(&self) -> RunRecord {
        let records = self.records.borrow();
        let stages = self.graph.0.keys().filter_map(|name| records.get(name).cloned()).collect();
        let (invocation, settings) = (Some(self.pipeline.invocation()), json!(self.pipeline.file));
        RunRecord { invocation, settings, ..RunRecord::new(self.started, stages) }
    }
}

//! Executes stages through the store.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::time::Instant;

use indexmap::IndexMap;
use ocellus_artifact::{Artifact, Store};
use ocellus_classifier::Classifier;
use ocellus_core::results::Results;
use ocellus_core::{Dataset, Error, Result};
use serde::{Deserialize, Serialize};

use crate::detection::Inputs;
use crate::graph::{Graph, Task};
use crate::pipeline::check_known;
use crate::record::{RunRecord, StageRecord};
use crate::study::{Learner, Study};
use crate::tools::remember_stages;
use crate::{Output, Pipeline, stages};

/// A pipeline with its data in hand. A stage asks for the results that it needs, and each is read from the
/// store or computed, so a stage can run alone and a lost entry is never fatal.
pub struct Run<'a> {
    pub pipeline: &'a Pipeline,
    pub store: &'a Store,
    pub graph: Graph,
    /// The pictures of each detector that is to run.
    pub detectors: IndexMap<String, Inputs>,
    study: Option<Study<'a>>,
    read_for_data: BTreeSet<String>,
    records: RefCell<IndexMap<String, StageRecord>>,
    started: Instant,
}

/// The entries that a stage used on its way, which stay useful for as long as its result does.
#[derive(Serialize, Deserialize)]
struct Uses(BTreeSet<String>);

impl Artifact for Uses {
    const KIND: &'static str = "uses";
}

impl Pipeline {
    /// Runs every stage that the store lacks, and writes the results to [`out`](Self::out).
    pub fn run(&self) -> Result<Results> {
        self.run_adding(Vec::new())
    }

    /// The same, with further files for the output folder.
    pub fn run_adding(&self, files: Vec<(String, Vec<u8>)>) -> Result<Results> {
        self.with_run(|run| {
            run.check_memory()?;
            run.graph.0.values().try_for_each(|stage| stages::complete(run, &stage.task))?;
            let mut output = Output::new(&self.out());
            files.iter().try_for_each(|(path, bytes)| output.add(path, bytes))?;
            let results = stages::report::deliver(run, &mut output)?;
            output.add(RunRecord::FILE, &run.record().to_json())?;
            remember_stages(run)?;
            output.commit(self.options.only.is_empty())?;
            if self.options.only.is_empty() {
                run.store.supersede_earlier_runs();
            }
            Ok(results)
        })
    }

    /// Runs one stage, or one part of a search, into the store alone.
    pub fn run_stage(&self, name: &str, part: Option<usize>) -> Result<()> {
        self.with_run(|run| {
            check_known("stage", name, run.graph.0.keys().map(String::as_str))?;
            match (&run.graph.0[name].task, part) {
                (Task::Search(model), Some(part)) => run.learner(model).search_part(part),
                (_, Some(_)) => Err(Error::new("only a search has parts").remedy("leave out --part")),
                (task, None) => stages::complete(run, task),
            }
        })
    }

    /// One of the pipeline's models, from the store or trained now; without a name, its only one.
    pub fn classifier(&self, name: Option<&str>) -> Result<Classifier> {
        let name = match (name, self.models.first()) {
            (Some(name), _) => name,
            (None, Some((name, _))) if self.models.len() == 1 => name,
            _ => {
                return Err(Error::new("it is not clear which model is meant").remedy("name one with --only"));
            }
        };
        check_known("model", name, self.models.keys().map(String::as_str))?;
        self.with_run(|run| stages::model::classifier(run, name))
    }

    pub(crate) fn with_run<T>(&self, work: impl FnOnce(&Run) -> Result<T>) -> Result<T> {
        self.source_path()?;
        let store = Store::open_for_run(&self.options.store, &self.out())?;
        work(&Run::new(self, &store)?)
    }
}

impl<'a> Run<'a> {
    pub fn new(pipeline: &'a Pipeline, store: &'a Store) -> Result<Self> {
        let started = Instant::now();
        let _span = tracing::info_span!("data").entered();
        let (study, read_for_data) = store.watch(|| Study::open(pipeline, store));
        let study = study?;
        let inputs = |name: &String| Ok((name.clone(), Inputs::open(pipeline, name)?));
        let detectors = pipeline.detectors().map(inputs).collect::<Result<_>>()?;
        let graph = Graph::new(pipeline, study.as_ref().map(|study| &study.dataset), &detectors)?;
        Ok(Self {
            pipeline,
            store,
            graph,
            detectors,
            study,
            read_for_data,
            records: RefCell::default(),
            started,
        })
    }

    /// A stage's result: from the store, or else computed and stored.
    pub fn stage<T: Artifact>(&self, task: Task, compute: impl FnOnce() -> Result<T>) -> Result<T> {
        let (name, key) = (task.name(), self.graph.stage(&task).key);
        let _span = tracing::info_span!("stage", name).entered();
        // The data had to be read before any key was known.
        let start = if task == Task::Data { self.started } else { Instant::now() };
        let stored = self.store.get(key);
        let cached = stored.is_some();
        let value = if let Some(value) = stored {
            self.store.keep(self.store.get(key).map(|Uses(names)| names).unwrap_or_default());
            value
        } else {
            let (value, uses) = self.store.watch(compute);
            let value = value.map_err(|error| error.at(&name))?;
            self.store.put(key, &Uses(uses))?;
            self.store.put(key, &value)?;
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
        self.stage(Task::Data, || {
            self.store.keep(self.read_for_data.clone());
            Ok(self.study().dataset.clone())
        })
    }

    pub fn is_stored(&self, task: &Task) -> bool {
        self.store.holds(task.kind(), self.graph.stage(task).key)
    }

    /// The classification data, if the pipeline has models.
    pub fn any_study(&self) -> Option<&Study<'a>> {
        self.study.as_ref()
    }

    pub fn study(&self) -> &Study<'a> {
        self.any_study().expect("only a pipeline with models has stages that ask")
    }

    /// A model with the training split.
    pub fn learner(&self, model: &str) -> Learner<'_> {
        let study = self.study();
        Learner::new(study, &self.pipeline.models[model], study.dataset.train.iter().collect())
    }

    /// Refuses at the start a model that could not be fitted within the budget.
    fn check_memory(&self) -> Result<()> {
        let pending =
            self.pipeline.models.keys().filter(|name| !self.is_stored(&Task::Fit(name.to_string())));
        pending
            .into_iter()
            .try_for_each(|name| self.learner(name).check_memory().map_err(|error| error.at(name)))
    }

    fn record(&self) -> RunRecord {
        let records = self.records.borrow();
        let stages = self.graph.0.keys().filter_map(|name| records.get(name).cloned()).collect();
        RunRecord::new(self.started, stages).of_pipeline(self.pipeline)
    }
}

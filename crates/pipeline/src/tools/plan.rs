//! Which stages a run would compute, and why.

use std::collections::HashMap;
use std::fmt;

use indexmap::IndexMap;
use itertools::Itertools;
use ocellus_artifact::{Artifact, Store};
use ocellus_core::{Dataset, Digest, Params, Result, parse_value};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::changes::changes;
use crate::Pipeline;
use crate::graph::{Stage, TEST_PICTURES, TRAINING_PICTURES, Task};
use crate::run::Run;

#[derive(Serialize)]
pub struct Plan {
    pub stages: Vec<PlannedStage>,
}

#[derive(Serialize)]
pub struct PlannedStage {
    pub name: String,
    pub cached: bool,
    /// Why it will run; empty if it will not.
    pub reasons: Vec<String>,
    pub needs: Vec<String>,
    pub key: String,
    /// How many parts of a search can run side by side; 0 for other stages.
    pub parts: usize,
}

/// The key and the settings with which each stage of one pipeline file last ran.
#[derive(Default, Serialize, Deserialize)]
struct History(IndexMap<String, (Digest, Params)>);

impl Artifact for History {
    const KIND: &'static str = "history";
}

impl Pipeline {
    /// Reads the data, and changes nothing.
    pub fn plan(&self) -> Result<Plan> {
        let store = Store::read_only(&self.options.store);
        let run = Run::new(self, &store)?;
        let history = History::of(&run);
        let plan = |(name, stage): (&String, &Stage)| {
            let cached = run.is_stored(&stage.task);
            Ok(PlannedStage {
                name: name.clone(),
                cached,
                reasons: if cached { Vec::new() } else { history.reasons(&run, stage) },
                needs: stage.needs.clone(),
                key: stage.key.to_string(),
                parts: if let Task::Search(model) = &stage.task {
                    run.learner(model).search_parts()?
                } else {
                    0
                },
            })
        };
        Ok(Plan { stages: run.graph.0.iter().map(plan).collect::<Result<_>>()? })
    }
}

pub fn remember_stages(run: &Run) -> Result<()> {
    let mut history = History::of(run);
    for (name, stage) in &run.graph.0 {
        history.0.insert(name.clone(), (stage.key, parse_value(&stage.settings)?));
    }
    History::keys(run).into_iter().try_for_each(|key| run.store.put(key, &history))
}

impl History {
    /// That of this very file or else, for an edited copy, that of the last pipeline to use the store.
    fn keys(run: &Run) -> [Digest; 2] {
        [Digest::of_value(&run.pipeline.invocation().0), Digest::of(b"the last pipeline")]
    }

    fn of(run: &Run) -> Self {
        Self::keys(run).into_iter().find_map(|key| run.store.get(key)).unwrap_or_default()
    }

    fn reasons(&self, run: &Run, stage: &Stage) -> Vec<String> {
        let Some((key, settings)) = self.0.get(&stage.task.name()) else {
            return vec!["it has not run yet".into()];
        };
        if *key == stage.key {
            return vec!["its result is missing from the store, or damaged".into()];
        }
        let own = changes(&Value::Object(settings.0.clone()), &stage.settings).into_iter();
        let own = own.filter(|_| stage.task != Task::Report).flat_map(|change| match change.key.as_str() {
            TRAINING_PICTURES | TEST_PICTURES => self.picture_changes(run),
            key => vec![format!("{key} changed")],
        });
        let own = own.unique().collect_vec();
        if !own.is_empty() {
            return own;
        }
        let changed =
            |need: &&String| self.0.get(*need).is_none_or(|(key, _)| *key != run.graph.0[*need].key);
        match stage.needs.iter().filter(changed).join(", ") {
            none if none.is_empty() => {
                vec!["the stages before it, or the release of Ocellus, changed".into()]
            }
            needs => vec![format!("{needs} changed")],
        }
    }

    fn picture_changes(&self, run: &Run) -> Vec<String> {
        let before = self.0.get(&Task::Data.name()).and_then(|(key, _)| run.store.get::<Dataset>(*key));
        let Some(before) = before else { return vec!["the pictures changed".into()] };
        let [old, new] = [&before, &run.study().dataset].map(|dataset| {
            let samples = dataset.train.iter().chain(&dataset.test);
            samples.map(|sample| (&sample.path, sample.digest)).collect::<HashMap<_, _>>()
        });
        let counts = [
            ("added", new.keys().filter(|path| !old.contains_key(*path)).count()),
            (
                "changed",
                new.iter().filter(|(path, now)| old.get(*path).is_some_and(|was| was != *now)).count(),
            ),
            ("removed", old.keys().filter(|path| !new.contains_key(*path)).count()),
        ];
        let sentence = |(fate, count)| format!("{count} picture{} {fate}", if count == 1 { "" } else { "s" });
        let sentences = counts.into_iter().filter(|(_, count)| *count > 0).map(sentence).collect_vec();
        if sentences.is_empty() {
            vec!["the pictures' labels, groups or split changed".into()]
        } else {
            sentences
        }
    }
}

impl Plan {
    /// A flowchart in which the stages that will run stand out.
    pub fn to_mermaid(&self) -> String {
        let node =
            |name: &String| self.stages.iter().position(|stage| stage.name == *name).unwrap_or_default();
        let mut chart = String::from("flowchart LR\n    classDef cached fill:#eee,stroke:#bbb,color:#666\n");
        for (index, stage) in self.stages.iter().enumerate() {
            let escape = |c: char| match c {
                c if c.is_alphanumeric() || ":-_. ".contains(c) => c.to_string(),
                c => format!("#{};", u32::from(c)),
            };
            let (label, class) =
                (stage.name.chars().map(escape).join(""), if stage.cached { ":::cached" } else { "" });
            chart += &format!("    s{index}[\"{label}\"]{class}\n");
            chart.extend(stage.needs.iter().map(|need| format!("    s{} --> s{index}\n", node(need))));
        }
        chart
    }
}

impl fmt::Display for Plan {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let width = self.stages.iter().map(|stage| stage.name.chars().count()).max().unwrap_or(0);
        self.stages.iter().try_for_each(|stage| match stage.cached {
            true => writeln!(f, "{:width$}  cached", stage.name),
            false => writeln!(f, "{:width$}  will run: {}", stage.name, stage.reasons.join("; ")),
        })
    }
}

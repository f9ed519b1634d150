//! How each stage last ran, which tells why it would run again.

use std::collections::HashMap;

use indexmap::IndexMap;
use itertools::Itertools;
use ocellus_core::{Dataset, Digest, Params, Result, parse_value};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::changes::changes;
use crate::graph::{Stage, StageId, TEST_PICTURES, TRAINING_PICTURES};
use crate::run::Run;

/// The key and the settings with which each stage of one pipeline file last ran.
#[derive(Default, Serialize, Deserialize)]
pub struct History(IndexMap<String, (Digest, Params)>);
ocellus_artifact::artifact!(History, "history");

pub fn remember_stages(run: &Run) -> Result<()> {
    let mut history = History::of(run);
    for (name, stage) in &run.graph.0 {
        history.0.insert(name.clone(), (stage.key, parse_value(&stage.settings)?));
    }
    History::keys(run).into_iter().try_for_each(|key| run.context.cache.put(key, &history))
}

impl History {
    /// That of this very file or else, for an edited copy, that of the last pipeline to use the store.
    fn keys(run: &Run) -> [Digest; 2] {
        [Digest::of_value(&run.pipeline.invocation().0), Digest::of(b"the last pipeline")]
    }

    pub fn of(run: &Run) -> Self {
        Self::keys(run).into_iter().find_map(|key| run.context.cache.get(key)).unwrap_or_default()
    }

    pub fn reasons(&self, run: &Run, stage: &Stage) -> Vec<String> {
        let Some((key, settings)) = self.0.get(&stage.id.name()) else {
            return vec!["it has not run yet".into()];
        };
        if *key == stage.key {
            return vec!["its result is missing from the store, or damaged".into()];
        }
        let own = changes(&Value::Object(settings.0.clone()), &stage.settings).into_iter();
        let own = own.filter(|_| stage.id != StageId::Report).flat_map(|change| match change.key.as_str() {
            TRAINING_PICTURES | TEST_PICTURES => self.picture_changes(run, stage),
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

    fn picture_changes(&self, run: &Run, stage: &Stage) -> Vec<String> {
        let before =
            self.0.get(&StageId::Data.name()).and_then(|(key, _)| run.context.cache.get::<Dataset>(*key));
        // The stage `data` has the classifiers' pictures only.
        let of_other_task = matches!(&stage.id, StageId::Detector(name) | StageId::Fit(name) | StageId::Evaluate(name) if !run.pipeline.models.contains_key(name));
        let Some(before) = before.filter(|_| !of_other_task) else {
            return vec!["the pictures changed".into()];
        };
        let [old, new] = [&before, &run.experiment().dataset].map(|dataset| {
            let samples = dataset.train.iter().chain(&dataset.test);
            samples.map(|sample| (&sample.path, sample.digest)).collect::<HashMap<_, _>>()
        });
        let missing =
            |from: &HashMap<_, _>, to: &HashMap<_, _>| from.keys().filter(|it| !to.contains_key(*it)).count();
        let changed = new.iter().filter(|(path, now)| old.get(*path).is_some_and(|was| was != *now)).count();
        let counts = [("added", missing(&new, &old)), ("changed", changed), ("removed", missing(&old, &new))];
        let sentence = |(fate, count)| format!("{count} picture{} {fate}", if count == 1 { "" } else { "s" });
        let sentences = counts.into_iter().filter(|(_, count)| *count > 0).map(sentence).collect_vec();
        if sentences.is_empty() {
            vec!["the pictures' labels, groups or split changed".into()]
        } else {
            sentences
        }
    }
}

//! What differs between two runs.

use std::fmt;
use std::path::Path;

use itertools::Itertools;
use ocellus_core::results::{self, AnomalyMetrics, DetectionMetrics, ModelResults, Results};
use ocellus_core::{FileError, Result};
use ocellus_metrics::PairedTest;
use serde::Serialize;
use serde_json::{Value, json};

use crate::RunRecord;
use crate::changes::{Change, changes};
use crate::record::read_json;
use crate::stages::report::RESULTS_FILE;

const SIGNIFICANCE: f64 = 0.05;

#[derive(Serialize)]
pub struct Difference {
    pub settings: Vec<Change>,
    pub data: Vec<Change>,
    pub results: Vec<Change>,
    /// For models that were tested on the same pictures in both runs.
    pub comparisons: Vec<Comparison>,
}

#[derive(Serialize)]
pub struct Comparison {
    pub models: [String; 2],
    pub accuracy: [f64; 2],
    #[serde(flatten)]
    pub test: PairedTest,
    pub significant: bool,
}

impl Difference {
    /// Compares two output folders.
    pub fn between(first: &Path, second: &Path) -> Result<Self> {
        let (before, after) = (read_results(first)?, read_results(second)?);
        let pairs = paired_models(&before, &after);
        let comparisons = pairs.into_iter().filter_map(|names| Comparison::new(names, [&before, &after]));
        Ok(Self {
            settings: changes(&RunRecord::read(first)?.settings, &RunRecord::read(second)?.settings),
            data: changes(&json!(before.data), &json!(after.data)),
            results: changes(&headlines(&before), &headlines(&after)),
            comparisons: comparisons.collect(),
        })
    }
}

fn read_results(folder: &Path) -> Result<Results> {
    let path = folder.join(RESULTS_FILE);
    let written: Value = read_json(&path)?;
    if let Some(found) = written["format"].as_u64().filter(|&format| format > results::FORMAT.into()) {
        return Err(FileError::OtherVersion { found, known: results::FORMAT }.at(path.display()));
    }
    ocellus_core::parse_value(&written).map_err(|error| error.at(path.display()))
}

/// Namesakes and, whatever their names, the one model that each run stands for.
fn paired_models<'a>(before: &'a Results, after: &'a Results) -> Vec<[&'a String; 2]> {
    let main = |run: &'a Results| run.chosen.as_ref().or(run.models.keys().exactly_one().ok());
    let namesakes =
        before.models.keys().filter(|name| after.models.contains_key(*name)).map(|name| [name, name]);
    namesakes.chain(main(before).zip(main(after)).map(<[_; 2]>::from)).unique().collect()
}

fn headlines(run: &Results) -> Value {
    let model = |model: &ModelResults| {
        let test =
            model.test.as_ref().map(|t| json!({ "accuracy": t.accuracy, "f1": t.f1, "roc_auc": t.roc_auc }));
        json!({ "best": model.best, "test": test })
    };
    let models: serde_json::Map<_, _> =
        run.models.iter().map(|(name, found)| (name.clone(), model(found))).collect();
    let figures = |it: &DetectionMetrics| {
        json!({
            "map50": it.map50, "map50_95": it.map50_95, "average_precision": it.average_precision,
            "found": it.found, "false_alarms": it.false_alarms,
        })
    };
    let detectors = run.detectors.iter().map(|(name, it)| {
        let [held_out, test] = [&it.held_out, &it.test].map(|metrics| metrics.as_ref().map(figures));
        (name, json!({ "held_out": held_out, "test": test }))
    });
    let anomalies = run.anomalies.iter().filter_map(|(name, it)| {
        let AnomalyMetrics { roc_auc, pixel_roc_auc, recall, false_alarm_rate, .. } = it.test.as_ref()?;
        let test = json!({ "roc_auc": roc_auc, "pixel_roc_auc": pixel_roc_auc, "recall": recall, "false_alarm_rate": false_alarm_rate });
        Some((name, json!({ "test": test })))
    });
    let [detectors, anomalies]: [Value; 2] = [detectors.collect(), anomalies.collect()];
    json!({ "models": models, "chosen": run.chosen, "scans": run.scans, "detectors": detectors, "anomalies": anomalies })
}

impl Comparison {
    fn new(names: [&String; 2], runs: [&Results; 2]) -> Option<Self> {
        let side = |index: usize| {
            let (model, data) = (runs[index].models.get(names[index])?, runs[index].data.as_ref()?);
            Some((model.test.as_ref()?, if model.nested { &data.digest } else { &data.test_digest }))
        };
        let ((first, first_pictures), (second, second_pictures)) = (side(0)?, side(1)?);
        let test = PairedTest::new(&first.correct, &second.correct, first.groups.or(second.groups));
        let (accuracy, significant) = ([first.accuracy, second.accuracy], test.p_value < SIGNIFICANCE);
        let models = names.map(String::clone);
        (first_pictures == second_pictures).then_some(Self { models, accuracy, test, significant })
    }
}

impl fmt::Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let show = |value: &Value| match value {
            Value::Null => "(none)".into(),
            Value::Number(number) if number.is_f64() => format!("{:.5}", number.as_f64().unwrap_or_default()),
            other => other.to_string(),
        };
        for (title, changes) in
            [("Settings", &self.settings), ("Data", &self.data), ("Results", &self.results)]
        {
            writeln!(f, "{title}{}", if changes.is_empty() { ": the same" } else { "" })?;
            changes
                .iter()
                .try_for_each(|c| writeln!(f, "  {}: {} -> {}", c.key, show(&c.before), show(&c.after)))?;
        }
        if self.comparisons.is_empty() {
            return writeln!(
                f,
                "No paired test: the runs have no model in common on the same test pictures."
            );
        }
        writeln!(f, "Test accuracy, by McNemar's paired test")?;
        self.comparisons.iter().try_for_each(|Comparison { models, accuracy: [first, second], test, significant }| {
            let verdict = if *significant { "more than noise" } else { "within noise" };
            let PairedTest { only_first_right: lost, only_second_right: gained, p_value } = test;
            let name = models.iter().dedup().join(" -> ");
            writeln!(f, "  {name}: {first:.4} -> {second:.4} ({gained} gained, {lost} lost), p = {p_value:.3}: {verdict}")
        })
    }
}

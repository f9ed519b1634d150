//! `ocellus inspect`.

use std::path::PathBuf;

use clap::Args;
use ocellus::artifact::{Artifact, Header, from_bytes};
use ocellus::core::{At, Dataset, Part};
use ocellus::{Classifier, Model, ModelFile, Predictor, Result};
use serde_json::{Map, Value, json};

use super::print::Format;

#[derive(Args)]
pub struct Inspect {
    /// A .ocellus file, or any file of the store
    file: PathBuf,
    #[command(flatten)]
    format: Format,
}

impl Inspect {
    pub fn execute(self) -> Result<()> {
        let facts = std::fs::read(&self.file).at(self.file.display())?;
        let facts = describe(&facts).at(self.file.display())?;
        let line = |(key, value): (&String, &Value)| match value {
            Value::String(text) => format!("{key}: {text}\n"),
            Value::Array(lines) if key == "parts" => lines
                .iter()
                .filter_map(Value::as_str)
                .fold(format!("{key}:\n"), |all, line| all + "  " + line + "\n"),
            other => format!("{key}: {other}\n"),
        };
        self.format
            .print(&facts, &facts.iter().filter(|(_, value)| !value.is_null()).map(line).collect::<String>())
    }
}

fn describe(bytes: &[u8]) -> Result<Map<String, Value>> {
    let Header { kind, version } = Header::of(bytes)?;
    let mut tables = vec![json!({ "kind": kind, "format_version": version, "bytes": bytes.len() })];
    if kind == Dataset::KIND {
        let dataset: Dataset = from_bytes(bytes)?;
        tables.push(
            json!({ "classes": dataset.classes, "train": dataset.train.len(), "test": dataset.test.len() }),
        );
    } else if kind == ModelFile::KIND {
        let file: ModelFile = from_bytes(bytes)?;
        tables.push(json!({ "model": file.root.name }));
        let rest = [json!(file.about), json!({ "parts": outline(&file.root, 0) })];
        // A model that this build cannot run can still be looked into.
        match Model::new(file, &ocellus::registry()).map(|model| model.predictor) {
            Ok(Predictor::Classifier(classifier)) => tables.push(of_classifier(&classifier)),
            Ok(Predictor::Detector(it)) => {
                tables.extend([json!({ "labels": it.labels() }), json!(it.facts())])
            }
            Ok(Predictor::FaultFinder(it)) => {
                tables.push(json!({ "sizes": it.scales.iter().map(|scale| scale.size).collect::<Value>() }))
            }
            _ => {}
        }
        tables.extend(rest);
    }
    Ok(tables.iter().filter_map(Value::as_object).flat_map(Map::clone).collect())
}

fn of_classifier(classifier: &Classifier) -> Value {
    let (decision, leaf) = (&classifier.decision, classifier.main_leaf());
    json!({
        "classes": decision.classes,
        "positive": decision.positive.map(|class| &decision.classes[class.index()]),
        "threshold": decision.threshold,
        "prepare": leaf.prepare,
        "input": leaf.shape.to_string(),
    })
}

fn outline(part: &Part, depth: usize) -> Vec<String> {
    let line =
        format!("{}{} (version {}, {} bytes)", "  ".repeat(depth), part.name, part.version, part.bytes.len());
    std::iter::once(line).chain(part.children.iter().flat_map(|child| outline(child, depth + 1))).collect()
}

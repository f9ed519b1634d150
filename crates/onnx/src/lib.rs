//! Writes a model that stands on a network as an ONNX file, with all of its preparation inside.

mod encode;
mod messages;

use std::path::Path;

use ocellus_artifact::write_atomically;
use ocellus_core::graph::Element::{Float, Int64};
use ocellus_core::{Graph, Result};
use ocellus_runtime::{Model, Predictor};
use serde_json::json;

use crate::encode::{Output, encode};
use crate::messages::Length::{Fixed, Named};

/// Writes the file, or nothing if a part of the model has no form in ONNX.
pub fn export(model: &Model, path: impl AsRef<Path>) -> Result<()> {
    let graph = Graph::default();
    let (picture, classes) = (graph.picture(), model.labels());
    let (outputs, metadata) = match &model.predictor {
        Predictor::Classifier(classifier) => {
            let decision = &classifier.decision;
            let shape = [Fixed(classes.len() as i64)];
            let positive =
                decision.positive.filter(|_| decision.threshold.is_some()).map(|it| classes[it.index()]);
            (
                vec![Output::new("probabilities", classifier.export(picture)?, Float, shape)],
                json!({ "classes": classes, "positive": positive, "threshold": decision.threshold, "range": classifier.range() }),
            )
        }
        Predictor::Detector(detector) => {
            let (found, objects) = (detector.export(picture)?, || Named("objects".into()));
            let outputs = vec![
                Output::new("boxes", found.boxes, Float, [objects(), Fixed(4)]),
                Output::new("scores", found.scores, Float, [objects()]),
                Output::new("labels", found.labels, Int64, [objects()]),
            ];
            (outputs, json!({ "classes": classes, "range": detector.range() }))
        }
        Predictor::FaultFinder(finder) => {
            let ([anomaly, map], sides) =
                (finder.export(picture)?, ["height", "width"].map(|it| Named(it.into())));
            (
                vec![Output::new("anomaly", anomaly, Float, []), Output::new("map", map, Float, sides)],
                json!({ "classes": classes, "range": finder.range }),
            )
        }
        _ => return Err(Graph::refusal(&model.file.root.name)),
    };
    write_atomically(path.as_ref(), &encode(graph.into_nodes(), outputs, &metadata))
}

//! What `predict` says of a picture, with a classifier or a fault finder.

use std::cell::Cell;

use ocellus::core::Picture;
use ocellus::{Classifier, FaultFinder, Input, Inspection, Prediction, Result};
use serde_json::{Value, json};

use super::draw::with_boxes;

const UNSURE: &str = "unsure";

/// One row of the output.
pub struct Answer {
    pub path: String,
    pub label: String,
    pub figure: (&'static str, f64),
    /// By class, if they are wanted.
    pub probabilities: Vec<(String, f64)>,
}

/// An answer that still lacks its path, and what draws it on its picture.
type Outcome = Result<(Answer, Box<dyn Fn(&Picture) -> Picture + Sync>)>;

pub trait Labeller {
    fn header(&self) -> Vec<String>;

    /// An outcome for each input, which `read` turns into a picture.
    fn label<T: Sync, I: Input>(
        &self,
        inputs: &[T],
        read: impl Fn(&T) -> Result<I> + Sync,
    ) -> Result<Vec<Outcome>>;
}

impl Answer {
    pub fn cells(&self) -> Vec<String> {
        let figures = [self.figure.1].into_iter().chain(self.probabilities.iter().map(|(_, it)| *it));
        [self.path.clone(), self.label.clone()]
            .into_iter()
            .chain(figures.map(|it| json!(it).to_string()))
            .collect()
    }

    pub fn json(&self) -> Value {
        let mut row = json!({ "path": self.path, "label": self.label, self.figure.0: self.figure.1 });
        if !self.probabilities.is_empty() {
            row["probabilities"] = self.probabilities.iter().cloned().collect();
        }
        row
    }
}

impl Labeller for FaultFinder {
    fn header(&self) -> Vec<String> {
        ["path", "label", "anomaly"].map(String::from).into()
    }

    fn label<T: Sync, I: Input>(
        &self,
        inputs: &[T],
        read: impl Fn(&T) -> Result<I> + Sync,
    ) -> Result<Vec<Outcome>> {
        let outcome = |it: Inspection| -> Outcome {
            let (label, figure) = (it.label().into(), ("anomaly", it.anomaly));
            let answer = Answer { path: String::new(), label, figure, probabilities: Vec::new() };
            Ok((answer, Box::new(move |picture| it.drawn_on(picture))))
        };
        Ok(self.inspect_each(inputs, read).into_iter().map(|it| outcome(it?)).collect())
    }
}

pub struct Classifying<'a> {
    classifier: &'a Classifier,
    /// Those whose probabilities are shown.
    shown: &'a [String],
    min_score: f64,
    labelled: Cell<usize>,
    unfamiliar: Cell<usize>,
}

impl<'a> Classifying<'a> {
    pub fn new(classifier: &'a Classifier, shows_probabilities: bool, min_score: f64) -> Self {
        let shown = if shows_probabilities { &classifier.decision.classes[..] } else { &[] };
        Self { classifier, shown, min_score, labelled: 0.into(), unfamiliar: 0.into() }
    }

    pub fn warn_of_unfamiliar(&self) {
        let (unfamiliar, all) = (self.unfamiliar.get(), self.labelled.get());
        let verb = if unfamiliar == 1 { "is" } else { "are" };
        if unfamiliar > 0 {
            tracing::warn!(
                "{unfamiliar} of {all} pictures {verb} unfamiliar: unlike all training pictures, and scored near chance"
            );
        }
    }

    fn outcome(&self, prediction: Prediction) -> Outcome {
        self.labelled.update(|count| count + 1);
        self.unfamiliar.update(|count| count + usize::from(prediction.is_unfamiliar()));
        let decision = &self.classifier.decision;
        let label =
            if decision.certainty(&prediction) < self.min_score { UNSURE.into() } else { prediction.label };
        let (class, caption) =
            (decision.classes.iter().position(|it| *it == label), format!("{label} {:.2}", prediction.score));
        let draw =
            move |it: &Picture| with_boxes([(it.shape.bounds(), class, caption.clone())].into_iter())(it);
        let probabilities = self.shown.iter().cloned().zip(prediction.probabilities).collect();
        Ok((
            Answer { path: String::new(), label, figure: ("score", prediction.score), probabilities },
            Box::new(draw),
        ))
    }
}

impl Labeller for Classifying<'_> {
    fn header(&self) -> Vec<String> {
        let classes = self.shown.iter().map(|class| format!("p_{class}"));
        ["path", "label", "score"].map(String::from).into_iter().chain(classes).collect()
    }

    fn label<T: Sync, I: Input>(
        &self,
        inputs: &[T],
        read: impl Fn(&T) -> Result<I> + Sync,
    ) -> Result<Vec<Outcome>> {
        let predictions = self.classifier.predict_each(inputs, |input, steps| read(input)?.load(steps))?;
        Ok(predictions.into_iter().map(|it| self.outcome(it?)).collect())
    }
}

//! How a model did on pictures that it was not trained on.

use ocellus_core::results::{Metrics, ModelResults};

use super::{confusion, search};
use crate::document::{Block, Figure, Headline, Table};
use crate::draw::{Axis, Chart, Ink, Mark, Series};
use crate::text::{count, counted, decimal, percent, score};

/// The figures to lead with: those on unseen pictures, where the test repeats training pictures.
pub fn leading(model: &ModelResults) -> Option<&Metrics> {
    model.test_unseen.as_ref().or(model.test.as_ref())
}

pub fn accuracy_label(model: &ModelResults) -> &'static str {
    match model {
        ModelResults { test_unseen: Some(_), .. } => "Unseen accuracy",
        ModelResults { nested: true, .. } => "Nested CV accuracy",
        _ => "Test accuracy",
    }
}

pub fn interval(test: &Metrics, figure: &str, show: fn(f64) -> String) -> Option<String> {
    test.intervals
        .get(figure)
        .map(|&[low, high]| format!("{}–{}", show(low).trim_end_matches('%'), show(high)))
}

pub fn headlines(model: &ModelResults) -> Block {
    let headline = |label: &str, value, note| Headline { label: label.to_owned(), value, note };
    let mut headlines = Vec::new();
    if let Some(test) = leading(model) {
        let with_interval = |label, figure, value, show: fn(f64) -> String| {
            let note = interval(test, figure, show).map(|interval| format!("95%: {interval}"));
            headline(label, show(value), note.unwrap_or_default())
        };
        headlines.push(with_interval(accuracy_label(model), "accuracy", test.accuracy, percent));
        headlines.push(headline("Baseline", percent(test.baseline_accuracy), "commonest class".into()));
        headlines.push(with_interval("F1", "f1", test.f1, decimal));
        headlines.extend(test.roc_auc.map(|area| with_interval("ROC AUC", "roc_auc", area, decimal)));
    }
    if let (Some(summary), Some(value)) = (&model.search, model.best.cv_score) {
        let label = format!("CV {}", search::scoring(summary));
        headlines.push(headline(&label, score(value), search::folds(summary)));
    }
    Block::Headlines(headlines)
}

pub fn blocks(model: &ModelResults) -> Vec<Block> {
    let Some(test) = leading(model) else { return Vec::new() };
    let figures = [Some(confusion::figure(test)), roc_curve(test)];
    let mut blocks = vec![Block::Text(basis(model, test)), Block::figures(figures.into_iter().flatten())];
    blocks.extend([measures(model, test), per_class(test), confusion::commonest(test)]);
    blocks
}

fn basis(model: &ModelResults, test: &Metrics) -> String {
    let mut text = if model.nested {
        format!(
            "There are too few pictures to spare a test split, so each of the {} was labelled by a model that was \
             searched and fitted without it (nested cross-validation).",
            count(test.samples)
        )
    } else {
        let which =
            if model.test_unseen.is_some() { " with no copy among the training pictures" } else { "" };
        format!("Measured on {}{which}.", counted(test.samples, "test picture"))
    };
    if let Some(accuracy) = model.train_accuracy {
        text += &format!(" On its own training pictures the model has an accuracy of {}.", percent(accuracy));
    }
    if model.refitted {
        text += " The saved model was then fitted again, on all pictures.";
    }
    text
}

struct Measure {
    title: &'static str,
    /// Its name among the intervals.
    key: &'static str,
    value: fn(&Metrics) -> Option<f64>,
    show: fn(f64) -> String,
}

fn measures(model: &ModelResults, test: &Metrics) -> Block {
    let measure = |title, key, value, show| Measure { title, key, value, show };
    let measures = [
        measure("Accuracy", "accuracy", |test| Some(test.accuracy), percent),
        measure("Balanced accuracy", "balanced_accuracy", |test| Some(test.balanced_accuracy), percent),
        measure("F1", "f1", |test| Some(test.f1), decimal),
        measure("True positive rate (TPR)", "tpr", |test| test.tpr, percent),
        measure("False positive rate (FPR)", "fpr", |test| test.fpr, percent),
        measure("TPR at an FPR of 1%", "tpr_at_1_percent_fpr", |test| test.tpr_at_1_percent_fpr, percent),
        measure("ROC AUC", "roc_auc", |test| test.roc_auc, decimal),
        measure("Log loss", "log_loss", |test| Some(test.log_loss), decimal),
    ];
    let with_repeats = model.test_unseen.as_ref().and(model.test.as_ref());
    Table::of(measures.iter().filter(|measure| (measure.value)(test).is_some()))
        .text("Measure", |measure| measure.title.to_owned())
        .number("Value", |measure| (measure.value)(test).map(measure.show))
        .number("95% interval", |measure| interval(test, measure.key, measure.show))
        .number("With repeats", |measure| with_repeats.and_then(measure.value).map(measure.show))
        .block()
}

fn per_class(test: &Metrics) -> Block {
    Table::of(&test.per_class)
        .text("Class", |(name, _)| (*name).clone())
        .number("Pictures", |(_, class)| count(class.samples))
        .number("Precision", |(_, class)| percent(class.precision))
        .number("Recall", |(_, class)| (class.samples > 0).then(|| percent(class.recall)))
        .number("F1", |(_, class)| decimal(class.f1))
        .block()
}

fn roc_curve(test: &Metrics) -> Option<Figure> {
    if test.roc.is_empty() {
        return None;
    }
    let series = vec![
        Series::new(Mark::Line, Ink::Reference, [(0.0, 0.0), (1.0, 1.0)]),
        Series::new(Mark::Line, Ink::Nth(0), test.roc.iter().copied()),
        Series::new(Mark::Ring, Ink::Winner, test.fpr.zip(test.tpr)),
    ];
    let rate = |title| Axis::exact(title, -0.02..1.02);
    let chart = Chart::new(rate("false positive rate"), rate("true positive rate"), series);
    Some(Figure::new("ROC curve", chart).note("The ring is the model's own threshold; grey is chance."))
}

//! How a model did on pictures that it was not trained on.

use ocellus_core::results::{Metrics, ModelResults, Results};

use super::confusion::Confusion;
use super::search;
use crate::document::{Block, Figure, Headline, Table};
use crate::draw::{Axis, Chart, Ink, Mark, Series};
use crate::text::{capitalised, count, counted, decimal, percent, score, words};

/// The figures to lead with: those on unseen pictures, where the test repeats training pictures.
pub fn leading(model: &ModelResults) -> Option<&Metrics> {
    model.test_unseen.as_ref().or(model.test.as_ref())
}

/// Whether every test picture repeats a training picture.
pub fn is_all_repeats(results: &Results) -> bool {
    results.data.as_ref().is_some_and(|data| data.test_seen > 0)
        && results.models.values().all(|it| it.test_unseen.is_none())
}

/// The name of the figure that leads, with the pictures that it comes from.
pub fn headline_label(model: &ModelResults, results: &Results) -> String {
    let figure = words(leading(model).map_or("accuracy", |test| test.headline().0));
    match model {
        _ if is_all_repeats(results) => format!("{} on repeats", capitalised(&figure)),
        ModelResults { test_unseen: Some(_), .. } => format!("Unseen {figure}"),
        ModelResults { nested: true, .. } => format!("Nested CV {figure}"),
        _ => format!("Test {figure}"),
    }
}

/// The leading figure of a model that always answers with the commonest class.
pub fn baseline(test: &Metrics) -> f64 {
    let present = test.per_class.values().filter(|class| class.samples > 0).count();
    test.imbalance().map_or(test.baseline_accuracy, |_| 1.0 / present as f64)
}

pub fn interval(test: &Metrics, figure: &str, show: fn(f64) -> String) -> Option<String> {
    test.intervals.get(figure).map(|ends| between(ends, show))
}

pub fn between(&[low, high]: &[f64; 2], show: fn(f64) -> String) -> String {
    format!("{}–{}", show(low).trim_end_matches('%'), show(high))
}

pub fn headlines(model: &ModelResults, results: &Results) -> Block {
    let headline = |label: &str, value, note| Headline { label: label.to_owned(), value, note };
    let mut headlines = Vec::new();
    if let Some(test) = leading(model) {
        let with_interval = |label: &str, figure, value, show: fn(f64) -> String| {
            let note = interval(test, figure, show).map(|interval| format!("95%: {interval}"));
            headline(label, show(value), note.unwrap_or_default())
        };
        let (figure, value) = test.headline();
        headlines.push(with_interval(&headline_label(model, results), figure, value, percent));
        headlines.push(headline("Baseline", percent(baseline(test)), "commonest class".into()));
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
    let figures = [Some(Confusion::of(test).figure()), roc_curve(test)];
    let mut blocks = vec![Block::Text(basis(model, test)), Block::figures(figures.into_iter().flatten())];
    blocks.extend([measures(model, test), per_class(test), Confusion::of(test).commonest()]);
    blocks
}

fn basis(model: &ModelResults, test: &Metrics) -> String {
    let mut text = if model.nested {
        format!(
            "There are too few unrelated pictures to spare a test split, so each of the {} was labelled by a model that was \
             searched and fitted without it (nested cross-validation).",
            count(test.samples)
        )
    } else {
        let which = if model.test_unseen.is_some() {
            "  with no copy or relative among the training pictures"
        } else {
            ""
        };
        format!("Measured on {}{which}.", counted(test.samples, "test picture"))
    };
    if let Some(groups) = test.groups.filter(|&groups| groups < test.samples) {
        text += &format!(" They form {}, which is what the intervals count.", counted(groups, "group"));
    }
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

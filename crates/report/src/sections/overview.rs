//! The first screen: the result, what to beware of, and the models side by side.

use itertools::Itertools;
use ocellus_core::results::{Figures, Metrics, ModelResults, Results};

use super::test::{self, leading};
use super::{data, explanations, scan, search};
use crate::document::{Block, Figure, Section, Table};
use crate::draw::{Axis, Chart, Ink, Mark, Series};
use crate::text::{capitalised, counted, decimal, percent, score, words};

#[derive(Clone, Copy, PartialEq)]
pub enum Detail {
    Brief,
    Full,
}

pub fn section(results: &Results, figures: &Figures) -> Section {
    let mut section = Section::new("Summary");
    let mut warnings = data_warnings(results);
    if let Some((name, model)) = featured(results) {
        let choice = (results.models.len() > 1).then(|| format!("Cross-validation chose the model {name}."));
        section = section.with(choice.map(Block::Text)).with([test::headlines(model, results)]);
        warnings.extend_from_slice(&model.advice);
    }
    section = section.with([Block::Advice(warnings)]);
    if results.models.len() > 1 {
        section = section
            .with([Block::Table(comparison(results, Detail::Full)), Block::figures(interval_chart(results))])
            .with([Block::Advice(shared_advice(results))]);
    }
    section.with([Block::figures(explanations::descents(figures)), Block::Table(scan::table(results))])
}

/// The model whose figures and advice lead the report: the chosen one, or the only one.
pub fn featured(results: &Results) -> Option<(&String, &ModelResults)> {
    match &results.chosen {
        Some(name) => results.models.get_key_value(name),
        None => results.models.iter().exactly_one().ok(),
    }
}

pub fn data_warnings(results: &Results) -> Vec<String> {
    let Some(summary) = &results.data else { return Vec::new() };
    let repeated = (summary.test_seen > 0 && !test::is_all_repeats(results)).then(|| {
        format!(
            "The test split has {} with a copy or a relative among the training pictures. A model can get those right \
             from memory, so the leading figures are from the other test pictures.",
            counted(summary.test_seen, "picture")
        )
    });
    repeated.into_iter().chain(data::skipped_warning(summary)).collect()
}

/// What is said of most models, whatever its numbers, is about the data and belongs on the first screen.
fn shared_advice(results: &Results) -> Vec<String> {
    let gist = |text: &String| text.replace(|c: char| c.is_ascii_digit(), "");
    let said = || {
        let models = results.models.iter();
        models.flat_map(|(name, model)| model.advice.iter().map(move |text| (name, text)))
    };
    let counts = said().counts_by(|(_, text)| gist(text));
    let shown = featured(results).iter().flat_map(|(_, model)| &model.advice).map(gist).collect_vec();
    let is_due = |gist: String| 2 * counts[&gist] > results.models.len() && !shown.contains(&gist);
    let due = said().unique_by(|(_, text)| gist(text)).filter(|(_, text)| is_due(gist(text)));
    due.map(|(name, text)| format!("{text} (For {name}; most models are alike in this.)")).collect()
}

pub fn comparison(results: &Results, detail: Detail) -> Table {
    type Row<'a> = (&'a String, &'a ModelResults);
    let full = detail == Detail::Full;
    let tested = |show: fn(&Metrics) -> Option<String>| move |row: &Row| leading(row.1).and_then(show);
    let scorings = results.models.values().filter_map(|model| model.search.as_ref()).map(search::scoring);
    let scoring = scorings.unique().exactly_one().unwrap_or_else(|_| "score".to_owned());
    let accuracy =
        results.models.values().map(|model| test::headline_label(model, results)).unique().exactly_one();
    Table::of(&results.models)
        .text("Model", |(name, _)| (*name).clone())
        .number(&format!("CV {scoring}"), |(_, model)| model.best.cv_score.map(score))
        .number("Training accuracy", |(_, model)| model.train_accuracy.filter(|_| full).map(percent))
        .number(accuracy.as_deref().unwrap_or("Test figure"), tested(|test| Some(percent(test.headline().1))))
        .number("95% interval", tested(|test| test::interval(test, test.headline().0, percent)))
        .number("Baseline", tested(|test| Some(percent(test::baseline(test)))))
        .number("Plain accuracy", tested(|test| test.imbalance().map(|_| percent(test.accuracy))))
        .number("F1", |(_, model)| leading(model).filter(|_| full).map(|test| decimal(test.f1)))
        .number("ROC AUC", tested(|test| test.roc_auc.map(decimal)))
        .number("With repeats", |(_, model)| {
            model.test_unseen.as_ref().and(model.test.as_ref()).map(|test| percent(test.headline().1))
        })
        .highlight(|(name, _)| Some(*name) == results.chosen.as_ref())
        .table()
}

fn interval_chart(results: &Results) -> Option<Figure> {
    let tested = results.models.iter().filter_map(|(name, model)| Some((name.clone(), leading(model)?)));
    let (names, tests): (Vec<_>, Vec<_>) = tested.unzip();
    let baseline = 100.0 * test::baseline(tests.first()?);
    let figure = words(tests[0].headline().0);
    let line = [(baseline, -0.5), (baseline, names.len() as f64)];
    let mut series = vec![Series::new(Mark::Line, Ink::Reference, line)];
    for (row, test) in tests.iter().enumerate() {
        let point = |accuracy: &f64| (100.0 * accuracy, row as f64);
        let interval = test.intervals.get(test.headline().0).into_iter().flatten();
        series.push(Series::new(Mark::Line, Ink::Nth(0), interval.map(point)));
        series.push(Series::new(Mark::Dots, Ink::Nth(0), [point(&test.headline().1)]));
    }
    let x = Axis::around(&format!("{figure}, %"), Series::xs(&series));
    let chart = Chart::new(x, Axis::named("", &names, names.len()).reversed(), series);
    Some(
        Figure::new(
            format!("{} with 95% intervals", capitalised(&figure)),
            chart.wide(56 + 26 * names.len() as i32),
        )
        .note(
            "The grey line is the baseline: always answering with the most common class. Where two intervals \
         overlap widely, the test says little about which model is better.",
        ),
    )
}

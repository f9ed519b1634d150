//! One model, from its search to its mistakes.

use itertools::Itertools;
use ocellus_core::results::{ModelFigures, ModelResults, Results};

use super::{explanations, gallery, overview, search, test};
use crate::document::{Block, Figure, Section};
use crate::draw::{Axis, Chart, Ink, Mark, Series};
use crate::text::{capitalised, number, setting, words};

pub fn section(name: &str, model: &ModelResults, figures: &ModelFigures, results: &Results) -> Section {
    let mut section = Section::new(format!("Model {name}")).with([Block::Text(description(model))]);
    if overview::featured(results).is_none_or(|(featured, _)| featured != name) {
        section = section.with([test::headlines(model, results), Block::Advice(model.advice.clone())]);
    }
    let classes = results.data.iter().flat_map(|data| data.classes.keys()).collect_vec();
    let insides = explanations::draw(&figures.explanations, &figures.planes, &classes);
    let training = [learning_curve(model), map(figures, &classes)];
    let neighbours = figures.neighbours.iter().map(|near| gallery::figure(near).note(""));
    section
        .with_part("Test", test::blocks(model))
        .with_part("Search", search::blocks(model))
        .with_part("What it learned", [facts(model), Block::figures(insides), Block::figures(training)])
        .with_part("Pictures", [Block::figures(figures.galleries.iter().map(gallery::figure))])
        .with_part("Each mistake, then the training pictures nearest to it", [Block::figures(neighbours)])
}

fn description(model: &ModelResults) -> String {
    let settings = model.best.params.0.iter().map(|(key, value)| format!("{key} = {}", setting(value)));
    let parts = [
        ("Family", model.family.clone()),
        ("Features", model.best.features.clone()),
        ("Parameters", settings.format(", ").to_string()),
        ("Threshold on the positive class's probability", model.threshold.map(number).unwrap_or_default()),
    ];
    let filled = parts.iter().filter(|(_, text)| !text.is_empty());
    filled.map(|(label, text)| format!("{label}: {text}.")).join(" ")
}

fn facts(model: &ModelResults) -> Block {
    let fact = |(name, value): (&String, &f64)| format!("{}: {}.", capitalised(&words(name)), number(*value));
    Block::Text(model.facts.iter().map(fact).join(" "))
}

fn learning_curve(model: &ModelResults) -> Figure {
    let points = model.learning_curve.iter().map(|&(pictures, score)| (pictures as f64, score));
    let series = vec![Series::new(Mark::LineWithDots, Ink::Nth(0), points)];
    let x = Axis::fitting("training pictures", Series::xs(&series)).whole();
    let y = search::score_axis(model, &series);
    Figure::new("Learning curve", Chart::new(x, y, series))
        .note("If it still rises at the right, more pictures would help.")
}

fn map(figures: &ModelFigures, classes: &[&String]) -> Figure {
    let by_class = figures.map.iter().map(|&(x, y, class)| (class, (x.into(), y.into()))).into_group_map();
    let series = by_class.into_iter().sorted_by_key(|(class, _)| *class).map(|(class, points)| {
        Series::new(Mark::Cloud, Ink::Nth(class), points).named(classes.get(class).map_or("", |name| name))
    });
    let series = series.collect_vec();
    let (x, y) = (Axis::around("", Series::xs(&series)), Axis::around("", Series::ys(&series)));
    Figure::new("Map of the training pictures", Chart::new(x.without_ticks(), y.without_ticks(), series))
        .note("Similar pictures lie close together.")
}

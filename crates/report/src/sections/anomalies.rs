//! A fault finder: how far apart its anomalies put good and faulty pictures, and where it sees the faults.

use itertools::Itertools;
use ocellus_core::{AnomalyMetrics, AnomalyResults, AnomalyTraining, ModelFigures, Results};

use super::detector::with_interval;
use super::test::between;
use super::{data, gallery};
use crate::document::{Block, Figure, Headline, Section, Table};
use crate::draw::{Axis, Chart, Ink, Mark, Montage, Series};
use crate::text::{count, counted, decimal, number, percent};

/// The bars of a histogram, for each doubling of the anomaly.
const BARS: f64 = 8.0;

pub fn section(name: &str, finder: &AnomalyResults, figures: &ModelFigures) -> Section {
    let leading = measured(finder).next();
    let examples = figures.neighbours.iter().map(|shown| {
        let montage = Montage::of_samples(shown.thumbnails.iter().map(gallery::cell).collect());
        Block::figures([Figure::new(&shown.title, montage).note(&shown.thumbnails[0].path)])
    });
    let suspects = figures.galleries.iter().map(|shown| Block::figures([gallery::figure(shown)]));
    Section::new(format!("Fault finder {name}"))
        .with(leading.map(|(_, metrics)| headlines(metrics)))
        .with([Block::Advice(finder.advice.clone())])
        .with(leading.map(|(kind, metrics)| Block::Text(description(kind, metrics))))
        .with([Block::figures([distributions(finder)])])
        .with(leading.map(|(_, metrics)| Block::Table(by_kind(metrics))))
        .with_part("Heat maps", examples)
        .with_part("Training", finder.training.iter().map(|it| Block::Text(training(it))).chain(suspects))
        .with_part("Related pictures", data::groups(&finder.groups))
}

/// The figures of all fault finders, and then those of each by kind of fault.
pub fn tables(results: &Results) -> impl Iterator<Item = Table> {
    let rows =
        results.anomalies.iter().flat_map(|(name, it)| measured(it).map(move |(kind, it)| (name, kind, it)));
    let all = Table::of(rows)
        .text("Fault finder", |(name, ..)| (*name).clone())
        .text("Pictures", |(_, kind, it)| format!("{} {kind}", count(it.good.len() + it.faulty.len())))
        .number("ROC AUC", |(.., it)| {
            it.roc_auc.map(|value| with_interval(value, it.intervals.get("roc_auc")))
        })
        .number("Of pixels", |(.., it)| it.pixel_roc_auc.map(decimal))
        .number("Faults found", |(.., it)| alarms(&it.faulty))
        .number("False alarms", |(.., it)| alarms(&it.good));
    let kinds = results.anomalies.values().filter_map(|it| measured(it).next()).map(|(_, it)| by_kind(it));
    std::iter::once(all.table()).chain(kinds)
}

/// The figures that there are, the most telling first.
fn measured(finder: &AnomalyResults) -> impl Iterator<Item = (&'static str, &AnomalyMetrics)> {
    [("unseen test", &finder.test_unseen), ("test", &finder.test)]
        .into_iter()
        .filter_map(|(kind, it)| Some((kind, it.as_ref()?)))
}

fn alarms(anomalies: &[f64]) -> Option<String> {
    let reached = anomalies.iter().filter(|&&anomaly| anomaly >= 1.0).count();
    (!anomalies.is_empty()).then(|| format!("{} of {}", count(reached), count(anomalies.len())))
}

fn headlines(metrics: &AnomalyMetrics) -> Block {
    let headline =
        |label: &str, key: &str, value: Option<f64>, show: fn(f64) -> String, about: Option<String>| {
            let interval = metrics.intervals.get(key).map(|ends| format!("95%: {}", between(ends, show)));
            Some(Headline {
                label: label.into(),
                value: show(value?),
                note: about.into_iter().chain(interval).join("; "),
            })
        };
    let all = [
        headline("ROC AUC", "roc_auc", metrics.roc_auc, decimal, None),
        headline("Faults found", "recall", metrics.recall, percent, alarms(&metrics.faulty)),
        headline(
            "False alarms",
            "false_alarm_rate",
            metrics.false_alarm_rate,
            percent,
            alarms(&metrics.good),
        ),
        headline("ROC AUC of pixels", "", metrics.pixel_roc_auc, decimal, Some("against the masks".into())),
    ];
    Block::Headlines(all.into_iter().flatten().collect())
}

fn description(kind: &str, metrics: &AnomalyMetrics) -> String {
    format!(
        "Measured on {} good and {} faulty {kind} pictures. ROC AUC is the chance that a faulty picture has a higher anomaly \
         than a good one. A picture is called anomalous from an anomaly of 1.",
        count(metrics.good.len()),
        count(metrics.faulty.len()),
    )
}

fn by_kind(metrics: &AnomalyMetrics) -> Table {
    Table::of(&metrics.by_kind)
        .text("Kind of fault", |(kind, _)| (*kind).clone())
        .number("Pictures", |(_, it)| count(it.pictures))
        .number("Recall", |(_, it)| percent(it.recall))
        .number("95% interval", |(_, it)| between(&it.recall_interval, percent))
        .number("ROC AUC", |(_, it)| it.roc_auc.map(decimal))
        .table()
}

fn distributions(finder: &AnomalyResults) -> Figure {
    let test = measured(finder).next().map(|(_, metrics)| metrics);
    let sets = [
        ("good, held out in training", Ink::Nth(5), finder.training.as_ref().map(|it| &it.held_out)),
        ("good test pictures", Ink::Nth(0), test.map(|it| &it.good)),
        ("faulty test pictures", Ink::Nth(1), test.map(|it| &it.faulty)),
    ];
    let sets = sets
        .into_iter()
        .filter_map(|(name, ink, values)| Some((name, ink, values.filter(|it| !it.is_empty())?)));
    let mut series = sets
        .map(|(name, ink, values)| Series::new(Mark::Line, ink, histogram(values)).named(name))
        .collect_vec();
    let top = 1.05 * Series::ys(&series).fold(0.0, f64::max);
    series.extend(
        (top > 0.0)
            .then(|| Series::new(Mark::Line, Ink::Reference, [(1.0, 0.0), (1.0, top)]).named("threshold")),
    );
    let (x, y) =
        (Axis::doubling("anomaly", Series::xs(&series)), Axis::exact("pictures, %", 0.0..top.max(1.0)));
    Figure::new("Anomalies of good and faulty pictures", Chart::new(x, y, series).wide(320))
}

/// The outline of the bars, whose heights add up to 100. One edge lies at the threshold.
fn histogram(anomalies: &[f64]) -> Vec<(f64, f64)> {
    let counts =
        anomalies.iter().counts_by(|anomaly| (BARS * anomaly.clamp(1e-2, 1e3).log2()).floor() as i32);
    let (first, last) = counts.keys().copied().minmax().into_option().unwrap_or_default();
    let height = |bar: i32| 100.0 * counts.get(&bar).copied().unwrap_or(0) as f64 / anomalies.len() as f64;
    let step = |bar: i32| [height(bar - 1), height(bar)].map(|y| ((f64::from(bar) / BARS).exp2(), y));
    (first..=last + 1).flat_map(step).collect()
}

fn training(it: &AnomalyTraining) -> String {
    let sizes =
        it.sizes.iter().map(|(size, patches)| format!("{} at a size of {size} pixels", count(*patches)));
    format!(
        "The model keeps patches of {}: {}. Each picture was also scored without its own group's patches, and the threshold \
         lies where {}% of new good pictures should reach it.",
        counted(it.held_out.len() - it.suspects, "good picture"),
        sizes.format(", and "),
        number(100.0 * it.false_alarm_rate),
    )
}

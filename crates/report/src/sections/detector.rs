//! A detector: how well it finds, what it gets wrong, and how it was trained.

use itertools::Itertools;
use ocellus_core::results::{DetectionMetrics, DetectorResults, Gallery, Results};

use super::test::between;
use super::{box_errors, data, gallery};
use crate::document::{Block, Figure, Headline, Section, Table};
use crate::draw::{Axis, Chart, Ink, Mark, Series};
use crate::text::{count, counted, decimal, number, percent};

const HELD_OUT: &str = "These pictures were set aside from the training data, and each was judged by a threshold \
    that was chosen on the others. Pictures from another source may be harder.";

pub fn section(name: &str, detector: &DetectorResults, galleries: &[Gallery]) -> Section {
    let mut section = Section::new(format!("Detector {name}"));
    let advice = Block::Advice(detector.advice.clone());
    section = match measured(detector).next() {
        Some((kind, metrics)) => section
            .with([headlines(metrics), advice, Block::Text(description(kind, metrics))])
            .with((kind == "held-out").then(|| Block::Text(HELD_OUT.into())))
            .with([
                Block::Table(by_label(metrics)),
                Block::figures([precision_curve(metrics), false_alarm_curve(metrics)]),
            ])
            .with_part("Errors", box_errors::blocks(metrics)),
        None => section.with([advice]),
    };
    let galleries = galleries.iter().map(|shown| Block::figures([gallery::figure(shown)]));
    section
        .with_part("At the default threshold", galleries)
        .with_part("Related pictures", data::groups(&detector.groups))
        .with_part("Training", [training(detector)])
}

pub fn table(results: &Results) -> Table {
    let rows =
        results.detectors.iter().flat_map(|(name, it)| measured(it).map(move |(kind, it)| (name, kind, it)));
    Table::of(rows)
        .text("Detector", |(name, ..)| (*name).clone())
        .text("Pictures", |(_, kind, it)| format!("{} {kind}", count(it.pictures)))
        .number("mAP50", |(.., it)| it.map50.map(|value| with_interval(value, it.intervals.get("map50"))))
        .number("mAP50-95", |(.., it)| {
            it.map50_95.map(|value| with_interval(value, it.intervals.get("map50_95")))
        })
        .number("Pooled AP", |(.., it)| {
            format!("{} at IoU {}", decimal(it.average_precision), number(it.iou))
        })
        .number("Found", |(.., it)| found(it))
        .number("False alarms", |(.., it)| count(it.false_alarms))
        .table()
}

/// For each detector of several labels, their figures on its most telling pictures.
pub fn label_tables(results: &Results) -> impl Iterator<Item = Table> {
    results.detectors.values().filter_map(|it| measured(it).next()).map(|(_, metrics)| by_label(metrics))
}

pub fn with_interval(value: f64, interval: Option<&[f64; 2]>) -> String {
    decimal(value)
        + &interval.map_or_default(|ends| format!(" ({})", between(ends, |end| format!("{end:.2}"))))
}

/// The figures that there are, the most telling first.
fn measured(detector: &DetectorResults) -> impl Iterator<Item = (&'static str, &DetectionMetrics)> {
    let test = detector.test.as_ref().filter(|&test| Some(test) != detector.held_out.as_ref());
    let repeats = if test.is_some() { "test and repeated" } else { "repeated" };
    [
        ("unseen test", detector.test_unseen.as_ref()),
        ("test", test),
        ("held-out", detector.held_out.as_ref()),
        (repeats, detector.with_repeats.as_ref()),
    ]
    .into_iter()
    .filter_map(|(kind, it)| Some((kind, it?)))
}

fn found(metrics: &DetectionMetrics) -> String {
    format!("{} of {}", count(metrics.found), count(metrics.objects))
}

fn recall(found: usize, metrics: &DetectionMetrics) -> f64 {
    found as f64 / metrics.objects.max(1) as f64
}

fn headlines(metrics: &DetectionMetrics) -> Block {
    let headline = |label: &str, value, note| Headline { label: label.into(), value, note };
    let rate = format!("{:.2} per megapixel", metrics.false_alarms_per_megapixel);
    let precision = |label, key: &str, value, iou: &str| {
        let interval =
            metrics.intervals.get(key).map_or_default(|ends| format!("; 95%: {}", between(ends, decimal)));
        headline(label, decimal(value), format!("at IoU {iou}{interval}"))
    };
    let precisions = [
        metrics.map50.map(|value| precision("mAP50", "map50", value, "0.5")),
        metrics.map50_95.map(|value| precision("mAP50-95", "map50_95", value, "0.5 to 0.95")),
        Some(precision("Pooled AP", "average_precision", metrics.average_precision, &number(metrics.iou))),
    ];
    let counts = [
        headline("Found", percent(recall(metrics.found, metrics)), found(metrics)),
        headline("False alarms", count(metrics.false_alarms), rate),
    ];
    Block::Headlines(precisions.into_iter().flatten().chain(counts).collect())
}

fn description(kind: &str, metrics: &DetectionMetrics) -> String {
    format!(
        "Measured on {}. A box is right if it has the label of an object that no surer box has claimed, and their \
         intersection over union is at least {}. With 10 false alarms in all, {} of the objects are found; with \
         50, {}.",
        counted(metrics.pictures, &format!("{kind} picture")),
        number(metrics.iou),
        percent(metrics.recall_at_10),
        percent(metrics.recall_at_50),
    )
}

fn precision_curve(metrics: &DetectionMetrics) -> Figure {
    let point = |(found, alarms): (usize, usize)| {
        (recall(found, metrics), found as f64 / (found + alarms).max(1) as f64)
    };
    let chart = Chart::new(share("recall"), share("precision"), curve(metrics, point));
    Figure::new("Precision against recall", chart).note("The ring is the default threshold.")
}

fn false_alarm_curve(metrics: &DetectionMetrics) -> Figure {
    let most = (2 * metrics.false_alarms).max(metrics.pictures).max(10) as f64;
    let mut series = curve(metrics, |(found, alarms)| (alarms as f64, recall(found, metrics)));
    series[0].points.retain(|(alarms, _)| *alarms <= most);
    let last = series[0].points.last().map(|(_, recall)| (most, *recall));
    series[0].points.extend(last);
    let chart = Chart::new(Axis::around("false alarms", [0.0, most]).whole(), share("recall"), series);
    Figure::new("Recall against false alarms", chart).note("False alarms are counted over all the pictures.")
}

/// The line through every threshold, and a ring at the default one.
fn curve(metrics: &DetectionMetrics, point: impl Fn((usize, usize)) -> (f64, f64)) -> Vec<Series> {
    vec![
        Series::new(Mark::Line, Ink::Nth(0), metrics.curve.iter().copied().map(&point)),
        Series::new(Mark::Ring, Ink::Winner, [point((metrics.found, metrics.false_alarms))]),
    ]
}

fn share(title: &str) -> Axis {
    Axis::exact(title, -0.02..1.02)
}

fn by_label(metrics: &DetectionMetrics) -> Table {
    Table::of(metrics.by_label.iter().filter(|_| metrics.by_label.len() > 1))
        .text("Label", |(label, _)| (*label).clone())
        .number("mAP50", |(_, it)| with_interval(it.map50, it.intervals.get("map50")))
        .number("mAP50-95", |(_, it)| with_interval(it.map50_95, it.intervals.get("map50_95")))
        .number("Found", |(_, it)| format!("{} of {}", count(it.counts.found), count(it.counts.objects)))
        .table()
}

fn training(detector: &DetectorResults) -> Block {
    let slides = detector.labels.values().all(|it| it.window[0] > 0);
    Table::of(&detector.labels)
        .text("Label", |(label, _)| (*label).clone())
        .number("Objects", |(_, it)| count(it.objects))
        .number("Window", |(_, it)| slides.then(|| it.window.iter().join(" x ")))
        .number("Smallest size sought", |(_, it)| slides.then(|| number(it.min_size)))
        .number("Hard negatives by round", |(_, it)| {
            slides.then(|| it.mined.iter().copied().map(count).join("; "))
        })
        .block()
}

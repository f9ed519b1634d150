//! What a report says, a module per topic.

mod anomalies;
mod box_errors;
mod confusion;
mod data;
mod detector;
mod dimension;
mod explanations;
mod gallery;
mod model;
mod overview;
mod scan;
mod search;
mod test;

use itertools::Itertools;
use ocellus_core::results::{Figures, ModelFigures, Results};

use crate::document::{Document, Table};

pub fn document(results: &Results, figures: &Figures) -> Document {
    let none = ModelFigures::default();
    let mut sections = vec![overview::section(results, figures)];
    sections.extend(results.data.iter().map(|summary| data::section(summary, &figures.samples)));
    sections.push(explanations::features_section(figures));
    sections.extend(results.models.iter().map(|(name, model)| {
        model::section(name, model, figures.models.get(name).unwrap_or(&none), results)
    }));
    for (name, scan) in &results.scans {
        sections.push(scan::section(name, scan, figures.scans.get(name).map_or(&[], Vec::as_slice)));
    }
    sections.extend(results.detectors.iter().map(|(name, found)| {
        detector::section(name, found, &figures.models.get(name).unwrap_or(&none).galleries)
    }));
    for (name, found) in &results.anomalies {
        sections.push(anomalies::section(name, found, figures.models.get(name).unwrap_or(&none)));
    }
    sections.retain(|section| !section.blocks.is_empty());
    let subtitle = results.data.as_ref().map(data::in_one_line).unwrap_or_default();
    Document { title: results.name.clone(), subtitle, sections }
}

/// All that the report warns of or advises. Where there are several models, each sentence names those that it is about.
pub fn advice(results: &Results) -> Vec<String> {
    let classifiers = results.models.iter().map(|(name, it)| (name, &it.advice));
    let detectors = results.detectors.iter().map(|(name, it)| (name, &it.advice));
    let all = classifiers
        .chain(detectors)
        .chain(results.anomalies.iter().map(|(name, it)| (name, &it.advice)))
        .collect_vec();
    let line = |text: &String| {
        let names =
            all.iter().filter(|(_, advice)| advice.contains(text)).map(|(name, _)| name).collect_vec();
        if names.len() == all.len() { text.clone() } else { format!("{}: {text}", names.iter().join(", ")) }
    };
    let lines = all.iter().flat_map(|(_, advice)| *advice).unique().map(line);
    overview::data_warnings(results).into_iter().chain(lines).collect()
}

/// The tables that are short enough for a terminal.
pub fn headline_tables(results: &Results) -> Vec<Table> {
    let comparison = overview::comparison(results, overview::Detail::Brief);
    [comparison, scan::table(results), detector::table(results)]
        .into_iter()
        .chain(detector::label_tables(results))
        .chain(anomalies::tables(results))
        .collect()
}

//! What a report says, a module per topic.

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

use ocellus_core::results::{Exhibits, ModelExhibits, Results};

use crate::document::{Document, Table};

pub fn document(results: &Results, exhibits: &Exhibits) -> Document {
    let none = ModelExhibits::default();
    let mut sections = vec![overview::section(results, exhibits)];
    sections.extend(results.data.iter().map(|summary| data::section(summary, &exhibits.samples)));
    sections.push(explanations::features_section(exhibits));
    sections.extend(results.models.iter().map(|(name, model)| {
        model::section(name, model, exhibits.models.get(name).unwrap_or(&none), results)
    }));
    sections.extend(
        results.scans.iter().map(|(name, scan)| {
            scan::section(name, scan, exhibits.scans.get(name).map_or(&[], Vec::as_slice))
        }),
    );
    sections.extend(results.detectors.iter().map(|(name, found)| {
        detector::section(name, found, exhibits.detectors.get(name).map_or(&[], Vec::as_slice))
    }));
    sections.retain(|section| !section.blocks.is_empty());
    let subtitle = results.data.as_ref().map(data::in_one_line).unwrap_or_default();
    Document { title: results.name.clone(), subtitle, sections }
}

/// The tables that are short enough for a terminal.
pub fn headline_tables(results: &Results) -> Vec<Table> {
    vec![
        overview::comparison(results, overview::Detail::Brief),
        scan::table(results),
        detector::table(results),
    ]
}

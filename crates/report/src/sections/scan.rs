//! A classifier slid over whole pictures.

use itertools::Itertools;
use ocellus_core::{GREEN, Picture, RED, Rect, Results, ScanFigure, ScanResults, Shape, outline};

use crate::document::{Block, Figure, Section, Table};
use crate::draw::{Cell, Drawing, Montage, SEQUENTIAL, fitted};
use crate::text::{count, counted};

/// In pixels, the longer side of a scanned picture on the page.
const SIDE: usize = 984;

pub fn section(name: &str, scan: &ScanResults, pictures: &[ScanFigure]) -> Section {
    let figures = pictures.iter().map(|picture| Block::figures([detections(picture), map(picture)]));
    Section::new(format!("Scan {name}")).with([Block::Text(description(scan))]).with(figures)
}

pub fn table(results: &Results) -> Table {
    Table::of(&results.scans)
        .text("Scan", |(name, _)| (*name).clone())
        .text("Model", |(_, scan)| scan.model.clone())
        .number("Windows", |(_, scan)| count(scan.windows))
        .number("Positive", |(_, scan)| count(scan.positive_windows))
        .number("Found", |(_, scan)| found(scan))
        .number("False alarms", |(_, scan)| scan.false_alarms.map(count))
        .table()
}

fn found(scan: &ScanResults) -> Option<String> {
    Some(format!("{} of {}", count(scan.found?), count(scan.objects?)))
}

fn description(scan: &ScanResults) -> String {
    let (windows, step) = (counted(scan.windows, "window"), counted(scan.step, "pixel"));
    let positive = count(scan.positive_windows);
    let mut text =
        format!("The model {} scored {windows}, {step} apart, and called {positive} positive.", scan.model);
    if let (Some(found), Some(alarms)) = (found(scan), scan.false_alarms) {
        text += &format!(
            " It found {found} objects, with {}. An object is found if its box holds the centre of a positive \
             window; touching positive windows outside every box are one false alarm.",
            counted(alarms, "false alarm")
        );
    }
    text
}

fn detections(scan: &ScanFigure) -> Figure {
    let picture = fitted(&scan.picture, SIDE);
    let zoom = picture.shape.width as f32 / scan.picture.shape.width as f32;
    let zoomed = |boxes: &[Rect], colour: [u8; 3]| {
        let zoomed = |it: &Rect| Rect {
            x: it.x * zoom,
            y: it.y * zoom,
            width: it.width * zoom,
            height: it.height * zoom,
        };
        boxes.iter().map(|it| (zoomed(it), colour)).collect_vec()
    };
    let picture = outline(&picture, &[zoomed(&scan.truth, GREEN), zoomed(&scan.detections, RED)].concat());
    let truth = if scan.truth.is_empty() { "" } else { ", true boxes green" };
    Figure::new(&scan.path, Drawing::Photo(picture)).note(format!("Detections are red{truth}."))
}

fn map(scan: &ScanFigure) -> Figure {
    let colours = scan.map.bytes().iter().flat_map(|&level| SEQUENTIAL[usize::from(level)]).collect();
    let picture = Picture::from_bytes(Shape::rgb(scan.map.shape.width, scan.map.shape.height), colours);
    let cell = Cell { picture, caption: String::new(), source: scan.path.clone() };
    Figure::new("Detection map", Montage::exact([cell], SIDE))
        .note("Each window's probability, from 0 in purple to 1 in yellow.")
}

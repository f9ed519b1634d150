//! Figures as files: plots as SVG, pictures as PNG or JPEG.

mod axis;
mod canvas;
mod chart;
mod colour;
mod heat_map;
mod montage;
mod raster;

use std::collections::HashSet;

use itertools::Itertools;
use ocellus_core::{At, Picture, Result};
use rayon::prelude::*;

pub use self::axis::Axis;
pub use self::chart::{Chart, Mark, Series};
pub use self::colour::{GREEN, GREYS, Ink, RED, Ramp, SEQUENTIAL, SIGNED, TINTS};
pub use self::heat_map::{HeatCell, HeatMap};
pub use self::montage::{Cell, Montage};
pub use self::raster::fitted;
use crate::document::Document;

pub enum Drawing {
    Chart(Chart),
    HeatMap(HeatMap),
    Montage(Montage),
    Photo(Picture),
}

#[derive(Default)]
pub struct File {
    pub path: String,
    pub media_type: &'static str,
    pub bytes: Vec<u8>,
}

/// Gives every figure its file, under a name that is safe on any file system.
pub fn figures(document: &mut Document) -> Result<()> {
    let mut taken = HashSet::new();
    let named = document.figures_mut().map(|(section, figure)| {
        let stem = slug(&format!("{section} {}", figure.title));
        let mut name = stem.clone();
        for copy in 2.. {
            if taken.insert(name.clone()) {
                break;
            }
            name = format!("{stem}-{copy}");
        }
        (name, figure)
    });
    named.collect_vec().into_par_iter().with_max_len(1).try_for_each(|(name, figure)| {
        let (format, bytes) = figure.drawing.encode().at(format!("the figure `{}`", figure.title))?;
        let path = format!("figures/{name}.{}", format.extension);
        figure.file = File { path, media_type: format.media_type, bytes };
        Ok(())
    })
}

fn slug(title: &str) -> String {
    let words = title.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    words.format("-").to_string().to_ascii_lowercase().chars().take(80).collect()
}

struct Format {
    extension: &'static str,
    media_type: &'static str,
}

const SVG: Format = Format { extension: "svg", media_type: "image/svg+xml" };
const PNG: Format = Format { extension: "png", media_type: "image/png" };
const JPEG: Format = Format { extension: "jpg", media_type: "image/jpeg" };

impl Drawing {
    pub fn is_empty(&self) -> bool {
        match self {
            Self::Chart(chart) => chart.series.iter().all(|series| series.points.is_empty()),
            Self::HeatMap(map) => map.cells.is_empty(),
            Self::Montage(montage) => montage.cells.is_empty(),
            Self::Photo(picture) => picture.shape.values() == 0,
        }
    }

    fn encode(&self) -> Result<(Format, Vec<u8>)> {
        Ok(match self {
            Self::Chart(chart) => (SVG, chart.svg()?.into_bytes()),
            Self::HeatMap(map) => (SVG, map.svg()?.into_bytes()),
            Self::Montage(montage) if montage.photographic => (JPEG, raster::jpeg(&montage.sheet())?),
            Self::Montage(montage) => (PNG, raster::png(&montage.sheet())?),
            Self::Photo(picture) => (JPEG, raster::jpeg(picture)?),
        })
    }
}

//! Figures as files: plots as SVG, pictures as PNG or JPEG.

mod axis;
mod canvas;
mod chart;
mod colour;
mod heat_map;
mod montage;
mod raster;

use ocellus_core::{Picture, Result};

pub use self::axis::Axis;
pub use self::chart::{Chart, Mark, Series};
pub use self::colour::{GREYS, Ink, Ramp, SEQUENTIAL, SIGNED, TINTS};
pub use self::heat_map::{HeatCell, HeatMap};
pub use self::montage::{Cell, Montage};
pub use self::raster::fitted;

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

pub struct Format {
    pub extension: &'static str,
    pub media_type: &'static str,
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

    pub fn encode(&self) -> Result<(Format, Vec<u8>)> {
        Ok(match self {
            Self::Chart(chart) => (SVG, chart.svg()?.into_bytes()),
            Self::HeatMap(map) => (SVG, map.svg()?.into_bytes()),
            Self::Montage(montage) if montage.photographic => (JPEG, raster::jpeg(&montage.sheet())?),
            Self::Montage(montage) => (PNG, ocellus_picture::encode_png(&montage.sheet())),
            Self::Photo(picture) => (JPEG, raster::jpeg(picture)?),
        })
    }
}

impl From<Chart> for Drawing {
    fn from(chart: Chart) -> Self {
        Self::Chart(chart)
    }
}

impl From<HeatMap> for Drawing {
    fn from(map: HeatMap) -> Self {
        Self::HeatMap(map)
    }
}

impl From<Montage> for Drawing {
    fn from(montage: Montage) -> Self {
        Self::Montage(montage)
    }
}

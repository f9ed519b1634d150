//! Four edge and line filters made of square bricks, whose responses are zoomed or pooled.
//!
//! Each filter is a column times a row, and so is the zoom: a zoomed response is two small products.

use ndarray::{Array2, ArrayView2, Zip};
use ocellus_artifact::stored;
use ocellus_core::{Error, Explanation, Picture, Plane, Result, Shape};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Describe, Pictures};
use crate::band::Band;
use crate::planar::{WHITE, brightness, planar, tile};
use crate::step::Step;

/// Each filter's name, and the signs of its bricks downwards and across.
const FILTERS: [(&str, &[f32], &[f32]); 4] = [
    ("vertical edge", &[1.0], &[-1.0, 1.0]),
    ("vertical line", &[1.0], &[-1.0, 1.0, -1.0]),
    ("horizontal edge", &[1.0, -1.0], &[1.0]),
    ("horizontal line", &[-1.0, 1.0, -1.0], &[1.0]),
];

/// Pooling 2 x 2 twice is pooling 4 x 4 once.
const POOL_SIDE: usize = 4;
const DEFAULT_ZOOM: f64 = 0.25;

pub struct BoxFilters {
    brick: usize,
    pool: Option<Pool>,
    /// For each filter, the maps downwards and across; they include the zoom, if there is one.
    bands: Vec<[Band; 2]>,
    channels: usize,
}
stored! { only BoxFilters { brick: usize, pool: Option<Pool>, bands: Vec<[Band; 2]>, channels: usize } }

/// Edge and line filters made of square bricks.
#[derive(Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    /// The side of a brick, in pixels.
    brick: usize,
    /// The factor by which a cubic spline resizes each response; 0.25 unless `pool` is given.
    zoom: Option<f64>,
    /// In place of the zoom: pooling over 2 x 2, twice.
    pool: Option<Pool>,
}

#[derive(Clone, Copy, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Pool {
    /// The largest value.
    Max,
    /// The value that is farthest from zero, with its sign.
    AbsMax,
}

impl Default for Settings {
    fn default() -> Self {
        Self { brick: 8, zoom: None, pool: None }
    }
}

impl Step for BoxFilters {
    const NAME: &'static str = "box_filters";
    type Settings = Settings;

    fn check(settings: &Settings) -> Result<()> {
        Error::require((1..=1024).contains(&settings.brick), "brick", "from 1 to 1024")?;
        let zooms = settings.zoom.is_none_or(|zoom| zoom > 0.0 && zoom <= 8.0);
        Error::require(zooms, "zoom", "above 0, up to 8")?;
        let has_both = settings.zoom.is_some() && settings.pool.is_some();
        Error::require(!has_both, "zoom", "left out if `pool` is given")
    }
}

impl Describe for BoxFilters {
    fn build(Settings { brick, zoom, pool }: Settings, pictures: &Pictures) -> Result<Self> {
        let mut bands = convolutions(brick, pictures.shape);
        if pool.is_some() {
            pictures.require_side(POOL_SIDE, "pool")?;
        } else {
            let zoom = zoom.unwrap_or(DEFAULT_ZOOM);
            pictures.require_side(((0.5 / zoom) as usize).saturating_add(1), "zoom")?;
            for band in bands.as_flattened_mut() {
                let zoomed = (band.outputs() as f64 * zoom).round_ties_even() as usize;
                *band = band.then(&Band::spline_zoom(band.outputs(), zoomed.max(1)));
            }
        }
        Ok(Self { brick, pool, bands, channels: pictures.shape.channels })
    }

    fn describe(&self, picture: &Picture, row: &mut [f32]) {
        let planes = planar(picture) * (1.0 / WHITE);
        let features = planes.outer_iter().flat_map(|plane| self.reduced_responses(plane)).flatten();
        row.iter_mut().zip(features).for_each(|(slot, value)| *slot = value);
    }

    fn planes(&self) -> Vec<Plane> {
        let step = if self.pool.is_some() { POOL_SIDE } else { 1 };
        let [height, width] = self.bands[0].each_ref().map(|band| band.outputs() / step);
        let colours: &[&str] = if self.channels == 1 { &[""] } else { &["red ", "green ", "blue "] };
        let names = colours.iter().flat_map(|colour| FILTERS.map(|(name, ..)| format!("{colour}{name}")));
        names.map(|name| Plane { name, shape: Shape::gray(width, height) }).collect()
    }

    fn explain(&self, picture: &Picture) -> Vec<Explanation> {
        let plane = brightness(picture) / WHITE;
        let filters = FILTERS.iter().map(|(_, down, across)| {
            let (down, across) = (kernel(down, self.brick), kernel(across, self.brick));
            Array2::from_shape_fn((down.len(), across.len()), |(y, x)| down[y] * across[x])
        });
        let convolutions = convolutions(self.brick, picture.shape);
        let responses = convolutions.iter().map(|[down, across]| Band::apply(down, across, plane.view()));
        let pooled = tiles("Pooled features", self.reduced_responses(plane.view()));
        vec![tiles("Filters", filters), tiles("Responses", responses), pooled]
    }
}

impl BoxFilters {
    fn reduced_responses(&self, plane: ArrayView2<f32>) -> impl Iterator<Item = Array2<f32>> {
        self.bands.iter().map(move |[down, across]| {
            let response = Band::apply(down, across, plane);
            let Some(pool) = self.pool else { return response };
            Zip::from(response.exact_chunks((POOL_SIDE, POOL_SIDE))).map_collect(|block| pool.of(block))
        })
    }
}

impl Pool {
    fn of(self, block: ArrayView2<f32>) -> f32 {
        match self {
            Self::Max => block.fold(f32::MIN, |best, &value| best.max(value)),
            Self::AbsMax => {
                block.fold(0.0, |best, &value| if value.abs() > best.abs() { value } else { best })
            }
        }
    }
}

fn kernel(signs: &[f32], brick: usize) -> Vec<f32> {
    signs.iter().flat_map(|&sign| std::iter::repeat_n(sign, brick)).collect()
}

fn convolutions(brick: usize, shape: Shape) -> Vec<[Band; 2]> {
    let along = |signs, size| Band::convolution(&kernel(signs, brick), size);
    FILTERS.iter().map(|(_, down, across)| [along(down, shape.height), along(across, shape.width)]).collect()
}

fn tiles(title: &str, planes: impl Iterator<Item = Array2<f32>>) -> Explanation {
    let tiles = FILTERS.iter().zip(planes).map(|((name, ..), plane)| tile(*name, plane.view())).collect();
    Explanation::Tiles { title: title.to_owned(), tiles }
}

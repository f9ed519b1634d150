//! The size, shape and colour that every picture is brought to. Nothing is cut off.

use ocellus_core::Prepare;

use super::overview::Overview;
use crate::Effort;

/// Up to this side a picture is a patch: one centred thing, with no fine texture to speak of.
const LARGEST_PATCH_SIDE: f64 = 56.0;
/// Up to this side, classical features may describe a picture as well as a network does.
const LARGEST_SMALL_SIDE: f64 = 100.0;
/// The side of DINOv2's patches.
const NETWORK_PATCH: f64 = 14.0;
/// Smaller pictures are enlarged, since cells would be too coarse for them.
const LEAST_SIDE: f64 = 28.0;
const LEAST_CELL: usize = 4;
const CELLS_ALONG_SIDE: f64 = 8.0;
/// Whatever the aspect ratio, each side keeps room for the coarsest patches.
const LEAST_CELLS: usize = 4;
const MOST_ELONGATION: f64 = 16.0;
/// Photos of mixed shapes meet in a square, unless their typical aspect ratio is beyond this.
const MOST_SQUARED_ELONGATION: f64 = 1.8;

pub struct Framing {
    pub width: usize,
    pub height: usize,
    /// The side of a cell of the layout features. It is even, and divides the width and the height.
    pub cell: usize,
    pub in_colour: bool,
    pub is_patch: bool,
    pub is_small: bool,
    /// The width and height that a network sees.
    network_size: [u32; 2],
}

impl Framing {
    pub fn new(overview: &Overview, effort: Effort) -> Self {
        let sizes = || overview.shapes.iter().map(|shape| (shape.width as f64, shape.height as f64));
        let [_, native, _] = spread(sizes().map(|(width, height)| (width * height).sqrt()));
        let [narrow, typical, wide] = spread(sizes().map(|(width, height)| width / height));
        let is_patch = native <= LARGEST_PATCH_SIDE;
        let is_square = !is_patch
            && wide > 1.25 * narrow
            && (narrow < 1.0 && wide > 1.0 || typical.max(typical.recip()) < MOST_SQUARED_ELONGATION);
        let aspect = if is_square { 1.0 } else { typical.clamp(MOST_ELONGATION.recip(), MOST_ELONGATION) };
        let side = native.clamp(LEAST_SIDE, effort.pick([96.0, 160.0, 160.0]));
        let short = side / aspect.max(aspect.recip()).sqrt();
        let half_cell = (side / CELLS_ALONG_SIDE).min(short / LEAST_CELLS as f64) / 2.0;
        let cell = LEAST_CELL.max(2 * half_cell.round() as usize);
        let whole_cells = |length: f64| cell * LEAST_CELLS.max((length / cell as f64).round() as usize);
        let (width, height) = (whole_cells(side * aspect.sqrt()), whole_cells(side / aspect.sqrt()));
        // A network gains from enlarging a picture until a patch has only a few of its pixels.
        let enlarged = (native * effort.pick([2.0, 3.0, 4.0]) / NETWORK_PATCH).round();
        let patches = enlarged.clamp(4.0, effort.pick([9.0, 13.0, 18.0]));
        let rows = (patches / aspect.sqrt()).round();
        let network_size =
            [(patches * patches / rows).floor(), rows].map(|count| (count.min(72.0) * NETWORK_PATCH) as u32);
        let (in_colour, is_small) = (overview.in_colour, native <= LARGEST_SMALL_SIDE);
        Self { width, height, cell, in_colour, is_patch, is_small, network_size }
    }

    pub fn prepare(&self) -> Vec<Prepare> {
        self.to_size([self.width as u32, self.height as u32])
    }

    pub fn for_network(&self) -> Vec<Prepare> {
        self.to_size(self.network_size)
    }

    fn to_size(&self, size: [u32; 2]) -> Vec<Prepare> {
        vec![if self.in_colour { Prepare::Rgb } else { Prepare::Gray }, Prepare::Resize(size)]
    }
}

/// The values a tenth, half and nine tenths of the way up; 1 if there are none.
fn spread(values: impl Iterator<Item = f64>) -> [f64; 3] {
    let mut values: Vec<_> = values.collect();
    values.sort_by(f64::total_cmp);
    [1, 5, 9].map(|tenths| values.get(values.len() * tenths / 10).copied().unwrap_or(1.0))
}

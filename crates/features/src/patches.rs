//! Small overlapping patches of a picture, each with its mean taken off and its contrast normalised.

use std::ops::Range;

use ndarray::{Array3, Axis};
use ocellus_artifact::stored;
use ocellus_core::{Error, Picture, Result, Shape};
use ocellus_math::simd::f32x16;
use ocellus_math::simd::prelude::*;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::ChannelSettings;
use crate::gradient::{Planes, cell_sums};
use crate::planar::{Edge, LANES, WHITE, interleaved, padded};

const MOST_VALUES: usize = 512;

/// Which patches are taken from a picture.
#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct PatchSettings {
    /// What a cell holds.
    pub of: Content,
    /// The side of a cell, in pixels.
    pub cell: usize,
    /// The side of a patch, in cells.
    pub side: usize,
    /// The distance between patches, in cells.
    pub stride: usize,
    /// For `gradients`, the number of bins in a whole turn.
    pub orientations: usize,
    /// A patch whose values deviate by less than this is not raised to full contrast. White is 1.
    pub contrast_floor: f64,
}
stored! { only PatchSettings {
    of: Content, cell: usize, side: usize, stride: usize, orientations: usize, contrast_floor: f64,
} }

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Content {
    /// The mean of each colour.
    Pixels,
    /// The square root of the gradient in each orientation, which makes a patch much like a SIFT descriptor.
    Gradients,
}

impl Default for PatchSettings {
    fn default() -> Self {
        Self { of: Content::Pixels, cell: 1, side: 5, stride: 1, orientations: 8, contrast_floor: 0.03 }
    }
}

impl PatchSettings {
    pub fn check(&self) -> Result<()> {
        for (key, value) in [("cell", self.cell), ("stride", self.stride)] {
            Error::require((1..=1024).contains(&value), key, "from 1 to 1024")?;
        }
        Error::require((2..=64).contains(&self.orientations), "orientations", "from 2 to 64")?;
        let is_small = (2..=MOST_VALUES).contains(&self.side) && self.values(3) <= MOST_VALUES;
        let wanted = format!("at least 2, and give a patch at most {MOST_VALUES} values");
        Error::require(is_small, "side", &wanted)?;
        Error::require((1e-6..=1.0).contains(&self.contrast_floor), "contrast_floor", "from 1e-6 to 1")
    }

    /// The length of a patch of a picture with this many channels.
    pub fn values(&self, colours: usize) -> usize {
        self.side * self.side * if self.of == Content::Pixels { colours } else { self.orientations }
    }

    /// The side in pixels of a picture that has `count` patches each way.
    pub fn span(&self, count: usize) -> usize {
        (self.side + (count - 1) * self.stride) * self.cell
    }
}

/// The cells of one picture, from which its patches are read.
pub struct Patches {
    settings: PatchSettings,
    /// By row, column and channel, so that each line of a patch is one run; then a vector's worth of zeros.
    cells: Vec<f32>,
    channels: usize,
    /// By channel, cell row and cell column.
    colours: Array3<f32>,
    pub down: usize,
    pub across: usize,
}

impl Patches {
    /// The picture must hold at least one patch.
    pub fn new(picture: &Picture, settings: PatchSettings) -> Self {
        let count = picture.shape.channels;
        let (cells, colours) = match settings.of {
            Content::Pixels => {
                let means = colour_means(picture, settings.cell);
                (interleaved(means.view()), means)
            }
            Content::Gradients => {
                let map = oriented(settings).map(picture);
                let (colours, gradients) = map.view().split_at(Axis(0), count);
                (interleaved(gradients.split_at(Axis(0), 1).1.sqrt().view()), colours.to_owned())
            }
        };
        let places = |cells: usize| (cells - settings.side) / settings.stride + 1;
        let (down, across) = (places(colours.dim().1), places(colours.dim().2));
        let channels = settings.values(count) / settings.side.pow(2);
        Self { settings, cells, channels, colours, down, across }
    }

    /// Writes the patches of row `y` at `columns` to the starts of `rows`, whose other values become zeros.
    /// `width`, the length of each of the rows, must be a multiple of [`LANES`].
    pub fn read(&self, y: usize, columns: Range<usize>, rows: &mut [f32], width: usize) {
        let mut gathered = [0.0; MOST_VALUES + LANES];
        let length = self.settings.side.pow(2) * self.channels;
        let kept: Vec<_> = (0..width).map(|at| if at < length { 1.0 } else { 0.0 }).collect();
        ocellus_math::vectorized!(simd => for (x, row) in columns.zip(rows.chunks_exact_mut(width)) {
            self.gather(y, x, &mut gathered);
            self.normalize(simd, &gathered[..width], &kept, row);
        });
    }

    /// The colour in the middle of a patch.
    pub fn colour(&self, y: usize, x: usize) -> impl Iterator<Item = f32> {
        let [y, x] = [y, x].map(|place| place * self.settings.stride + self.settings.side / 2);
        (0..self.colours.dim().0).map(move |channel| self.colours[(channel, y, x)])
    }

    /// Copies whole vectors, so each line spills over into where the next one goes.
    #[inline(always)]
    fn gather(&self, y: usize, x: usize, patch: &mut [f32]) {
        let PatchSettings { side, stride, .. } = self.settings;
        let run = side * self.channels;
        for line in 0..side {
            let start = ((y * stride + line) * self.colours.dim().2 + x * stride) * self.channels;
            for offset in (0..run).step_by(LANES) {
                patch[line * run + offset..][..LANES].copy_from_slice(&self.cells[start + offset..][..LANES]);
            }
        }
    }

    /// `kept` is 1 for the patch's own values and 0 for the rest.
    #[inline(always)]
    fn normalize<S: Simd>(&self, simd: S, patch: &[f32], kept: &[f32], row: &mut [f32]) {
        let length = (self.settings.side.pow(2) * self.channels) as f32;
        let vectors = || patch.as_chunks::<LANES>().0.iter().zip(kept.as_chunks::<LANES>().0);
        let (mut sums, mut squares) = (f32x16::splat(simd, 0.0), f32x16::splat(simd, 0.0));
        for (values, kept) in vectors() {
            let values = f32x16::from_slice(simd, values) * f32x16::from_slice(simd, kept);
            (sums, squares) = (sums + values, values.mul_add(values, squares));
        }
        let mean = sums.reduce_sum() / length;
        let deviations = (squares.reduce_sum() - mean * mean * length).max(0.0);
        let factor = (deviations + length * self.settings.contrast_floor.powi(2) as f32).sqrt().recip();
        for ((values, kept), row) in vectors().zip(row.as_chunks_mut::<LANES>().0) {
            ((f32x16::from_slice(simd, values) - mean) * factor * f32x16::from_slice(simd, kept))
                .store_slice(row);
        }
    }
}

fn oriented(PatchSettings { cell, orientations, .. }: PatchSettings) -> ChannelSettings {
    ChannelSettings {
        shrink: cell,
        soft_cells: cell.is_multiple_of(2),
        orientations,
        signed: true,
        blur_pixels: false,
        blur_cells: false,
        contrast_radius: 0,
        ..ChannelSettings::default()
    }
}

fn colour_means(picture: &Picture, cell: usize) -> Array3<f32> {
    let Shape { width, height, channels } = picture.shape;
    let padded = padded(picture, 0..height, 0, Edge::Repeat);
    let (planes, size) = (Planes::new(&padded), (channels, height / cell, width / cell));
    let weight = 1.0 / (WHITE * (cell * cell) as f32);
    ocellus_math::vectorized!(simd => cell_sums(simd, size, cell, #[inline(always)] |y, x, sums| {
        for (channel, sum) in sums.iter_mut().enumerate() {
            *sum = planes.load(simd, channel, y, x).mul_add(weight, *sum);
        }
    }))
}

//! Histograms of oriented gradients (Dalal and Triggs, 2005), as scikit-image's `hog` computes them:
//! each pixel votes for one orientation of one cell, and overlapping blocks of cells are normalised (L2-Hys).

use std::f64::consts::PI;

use ndarray::Array3;
use ocellus_artifact::stored;
use ocellus_core::{Error, Explanation, Picture, Plane, Result, Shape};
use ocellus_math::simd::f32x16;
use ocellus_math::simd::prelude::*;
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Describe, Pictures};
use crate::gradient::{Gradient, Planes, cell_sums};
use crate::planar::{Edge, interleaved, padded, tile};
use crate::step::Step;
use crate::vector::sum_of_squares;

/// After the first normalisation, no value counts for more than this.
const CEILING: f32 = 0.2;
const EPSILON: f32 = 1e-5;

pub struct Hog {
    settings: Settings,
    cells_down: usize,
    cells_across: usize,
    /// The cosine and sine of the angle at which each orientation but the first begins.
    borders: Vec<(f32, f32)>,
}
stored! { only Hog {
    #[serde(with = "Stored")] settings: Settings, cells_down: usize, cells_across: usize,
    borders: Vec<(f32, f32)>,
} }

/// Histograms of oriented gradients.
#[derive(Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    /// The number of bins in half a turn.
    orientations: usize,
    /// The side of a cell, in pixels.
    cell: usize,
    /// The side of a block, in cells.
    block: usize,
}
stored! { only Settings { orientations: usize, cell: usize, block: usize } }

impl Default for Settings {
    fn default() -> Self {
        Self { orientations: 9, cell: 8, block: 2 }
    }
}

impl Step for Hog {
    const NAME: &'static str = "hog";
    type Settings = Settings;

    fn check(settings: &Settings) -> Result<()> {
        Error::require((1..=64).contains(&settings.orientations), "orientations", "from 1 to 64")?;
        Error::require((1..=1024).contains(&settings.cell), "cell", "from 1 to 1024")?;
        Error::require((1..=16).contains(&settings.block), "block", "from 1 to 16")
    }
}

impl Describe for Hog {
    fn build(settings: Settings, pictures: &Pictures) -> Result<Self> {
        pictures.require_side(settings.cell * settings.block, "cell")?;
        // Rounded, so that an upright or diagonal gradient lies exactly on its border.
        let rounded = |value: f64| ((value * 1e9).round() / 1e9) as f32;
        let angles = (1..settings.orientations).map(|bin| PI * bin as f64 / settings.orientations as f64);
        let [cells_down, cells_across] =
            [pictures.shape.height, pictures.shape.width].map(|it| it / settings.cell);
        let borders = angles.map(|angle| (rounded(angle.cos()), rounded(angle.sin()))).collect();
        Ok(Self { settings, cells_down, cells_across, borders })
    }

    fn describe(&self, picture: &Picture, row: &mut [f32]) {
        let cells = interleaved(self.histograms(picture).view());
        ocellus_math::vectorized!(_ => self.normalize_blocks(&cells, row));
    }

    fn planes(&self) -> Vec<Plane> {
        let Settings { orientations, block, .. } = self.settings;
        let (width, height) = (self.cells_across + 1 - block, self.cells_down + 1 - block);
        vec![Plane {
            name: Self::NAME.to_owned(),
            shape: Shape { width, height, channels: block * block * orientations },
        }]
    }

    fn explain(&self, picture: &Picture) -> Vec<Explanation> {
        let histograms = self.histograms(picture);
        let degrees = |bin| 180 * bin / self.settings.orientations;
        let planes = histograms.outer_iter().enumerate();
        let tiles =
            planes.map(|(bin, plane)| tile(format!("{}° to {}°", degrees(bin), degrees(bin + 1)), plane));
        vec![Explanation::Tiles { title: "Gradients by orientation".to_owned(), tiles: tiles.collect() }]
    }
}

impl Hog {
    /// The sums of magnitudes by orientation, cell row and cell column.
    fn histograms(&self, picture: &Picture) -> Array3<f32> {
        let Settings { orientations, cell, .. } = self.settings;
        let padded = padded(picture, 0..self.cells_down * cell, 1, Edge::Mirror);
        let (planes, size) = (Planes::new(&padded), (orientations, self.cells_down, self.cells_across));
        ocellus_math::vectorized!(simd => cell_sums(simd, size, cell, #[inline(always)] |y, x, sums| {
            self.vote(Gradient::at(simd, planes, y, x), sums);
        }))
    }

    /// A gradient, once it is turned into the upper half, is carried from bin to bin as it passes their borders.
    #[inline(always)]
    fn vote<S: Simd>(&self, Gradient { across, down, magnitude }: Gradient<S>, sums: &mut [f32x16<S>]) {
        let is_below = down.simd_lt(0.0) | (down.simd_eq(0.0) & across.simd_lt(0.0));
        let (across, down) = (is_below.select(-across, across), down.abs());
        let (zero, mut carried) = (magnitude * 0.0, magnitude);
        for (sum, &(cosine, sine)) in sums.iter_mut().zip(&self.borders) {
            let passes = (down * cosine).simd_ge(across * sine);
            *sum = passes.select(*sum, *sum + carried);
            carried = passes.select(carried, zero);
        }
        sums[self.borders.len()] += carried;
    }

    #[inline(always)]
    fn normalize_blocks(&self, cells: &[f32], row: &mut [f32]) {
        let Settings { orientations, cell, block } = self.settings;
        let (run, blocks_across) = (block * orientations, self.cells_across + 1 - block);
        for (index, values) in row.chunks_exact_mut(block * run).enumerate() {
            let (y, x) = (index / blocks_across, index % blocks_across);
            for (below, part) in values.chunks_exact_mut(run).enumerate() {
                part.copy_from_slice(&cells[((y + below) * self.cells_across + x) * orientations..][..run]);
            }
            shorten(values, EPSILON * (cell * cell) as f32, CEILING);
            shorten(values, EPSILON, 1.0);
        }
    }
}

/// Scales to a length of 1, or less if the length is near `epsilon`, and then cuts at `ceiling`.
#[inline(always)]
fn shorten(values: &mut [f32], epsilon: f32, ceiling: f32) {
    let factor = 1.0 / (sum_of_squares(values) + epsilon * epsilon).sqrt();
    for value in values {
        let scaled = *value * factor;
        *value = if scaled < ceiling { scaled } else { ceiling };
    }
}

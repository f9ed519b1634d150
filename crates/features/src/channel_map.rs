//! Aggregated channel features (Dollár, Appel, Belongie and Perona, 2014) over a whole picture.
//!
//! The paper converts colours and normalises gradients at each pixel. Here both are done to the cells'
//! means, which costs a small part of that.

use std::f32::consts::PI;
use std::ops::Range;

use ndarray::{Array3, ArrayViewMut2, ArrayViewMut3, Axis, s};
use ocellus_artifact::stored;
use ocellus_core::{Error, Picture, Result, Shape};
use ocellus_math::simd::f32x16;
use ocellus_math::simd::prelude::*;
use rayon::prelude::*;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::blur::{blur, blur_inside, halve};
use crate::gradient::{Gradient, Planes, cell_sums};
use crate::planar::{Edge, WHITE, flat_mut, padded};

/// Strips of about this many pixels stay in the cache, and bound the memory that a large photo takes.
const STRIP_PIXELS: usize = 1 << 12;
const LEAST_STRIP_ROWS: usize = 16;

/// Colour, gradient magnitude and gradient by orientation, averaged over square cells.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct ChannelSettings {
    /// The side of a cell, in pixels.
    pub shrink: usize,
    /// Whether a pixel near a cell's edge also counts for the next cell, so that small shifts matter less.
    /// `shrink` must then be even.
    pub soft_cells: bool,
    /// The number of orientation channels.
    pub orientations: usize,
    /// Whether the orientations cover a whole turn, so that dark to light differs from light to dark.
    pub signed: bool,
    /// Whether the picture is blurred by [1 2 1] first.
    pub blur_pixels: bool,
    /// Whether the channels are blurred by [1 2 1] last.
    pub blur_cells: bool,
    /// Gradients are divided by the mean magnitude within this many cells; 0 leaves them as they are.
    pub contrast_radius: usize,
    /// Added to that mean, so that noise in flat parts stays small. White is 1.
    pub contrast_floor: f64,
}
stored! { only ChannelSettings {
    shrink: usize, soft_cells: bool, orientations: usize, signed: bool, blur_pixels: bool, blur_cells: bool,
    contrast_radius: usize, contrast_floor: f64,
} }

impl Default for ChannelSettings {
    fn default() -> Self {
        Self {
            shrink: 4,
            soft_cells: false,
            orientations: 6,
            signed: false,
            blur_pixels: true,
            blur_cells: true,
            contrast_radius: 1,
            contrast_floor: 0.005,
        }
    }
}

impl ChannelSettings {
    pub fn check(&self) -> Result<()> {
        Error::require((1..=1024).contains(&self.shrink), "shrink", "from 1 to 1024")?;
        Error::require(!self.soft_cells || self.shrink.is_multiple_of(2), "shrink", "even for `soft_cells`")?;
        Error::require((2..=64).contains(&self.orientations), "orientations", "from 2 to 64")?;
        Error::require(self.contrast_radius <= 64, "contrast_radius", "from 0 to 64")?;
        Error::require((1e-6..=1.0).contains(&self.contrast_floor), "contrast_floor", "from 1e-6 to 1")
    }

    /// The names of the channels for a picture with `colours` channels, in the order of [`map`](Self::map).
    pub fn names(&self, colours: usize) -> Vec<String> {
        let colours: &[&str] = if colours == 1 { &["brightness"] } else { &["L", "U", "V"] };
        let turn = if self.signed { 360 } else { 180 };
        let orientations = (0..self.orientations).map(|bin| format!("{}°", turn * bin / self.orientations));
        colours.iter().chain(&["magnitude"]).map(|&name| name.to_owned()).chain(orientations).collect()
    }

    /// The channels of a picture of any size, by channel, cell row and cell column, in standard layout.
    /// Pixels beyond the last whole cell are left out. A large picture is shared among the threads.
    pub fn map(&self, picture: &Picture) -> Array3<f32> {
        let colours = picture.shape.channels;
        let mut map = if self.soft_cells {
            halve(Self { shrink: self.shrink / 2, ..*self }.means(picture).view())
        } else {
            self.means(picture)
        };
        if map.is_empty() {
            return map;
        }
        if let [red, green, blue, ..] = &mut map.outer_iter_mut().collect::<Vec<_>>()[..]
            && colours == 3
        {
            to_luv(red, green, blue);
        }
        self.level_contrast(map.slice_mut(s![colours.., .., ..]));
        if self.blur_cells {
            map.outer_iter_mut().for_each(|plane| blur(plane, 1));
        }
        map
    }

    fn means(&self, picture: &Picture) -> Array3<f32> {
        let Shape { width, height, channels } = picture.shape;
        let mut means =
            Array3::zeros((channels + 1 + self.orientations, height / self.shrink, width / self.shrink));
        if means.is_empty() {
            return means;
        }
        let strip = (STRIP_PIXELS / width).max(LEAST_STRIP_ROWS).div_ceil(self.shrink);
        let weight = 1.0 / (WHITE * self.shrink.pow(2) as f32);
        means.axis_chunks_iter_mut(Axis(1), strip).into_par_iter().enumerate().for_each(
            |(index, mut cells)| {
                let sums = self.sums(picture, index * strip..index * strip + cells.dim().1);
                cells.zip_mut_with(&sums, |mean, sum| *mean = sum * weight);
            },
        );
        means
    }

    fn sums(&self, picture: &Picture, cell_rows: Range<usize>) -> Array3<f32> {
        let rows = cell_rows.start * self.shrink..cell_rows.end * self.shrink;
        let planes = padded(picture, rows, 1 + usize::from(self.blur_pixels), Edge::Repeat);
        let planes = if self.blur_pixels { blur_inside(planes.view()) } else { planes };
        let (colours, across) = (picture.shape.channels, picture.shape.width / self.shrink);
        let (planes, size) =
            (Planes::new(&planes), (colours + 1 + self.orientations, cell_rows.len(), across));
        ocellus_math::vectorized!(simd => cell_sums(simd, size, self.shrink, #[inline(always)] |y, x, sums| {
            let gradient = Gradient::at(simd, planes, y, x);
            for (colour, sum) in sums[..colours].iter_mut().enumerate() {
                *sum += planes.load(simd, colour, y + 1, x + 1);
            }
            sums[colours] += gradient.magnitude;
            self.vote(&gradient, &mut sums[colours + 1..]);
        }))
    }

    /// Each magnitude is shared between the two nearest orientations.
    #[inline(always)]
    fn vote<S: Simd>(&self, gradient: &Gradient<S>, sums: &mut [f32x16<S>]) {
        let bins = self.orientations as f32;
        let turned = gradient.angle() * (bins / if self.signed { 2.0 * PI } else { PI });
        let mut offset = turned.simd_ge(bins).select(turned - bins, turned);
        for sum in sums {
            // Around a circle, the distance to a bin is half the circle less that to its opposite.
            let share = (offset.abs() - bins / 2.0).abs() + (1.0 - bins / 2.0);
            *sum = gradient.magnitude.mul_add(share.max(0.0), *sum);
            offset -= 1.0;
        }
    }

    /// The first of `gradients` is the magnitude.
    fn level_contrast(&self, mut gradients: ArrayViewMut3<f32>) {
        if self.contrast_radius == 0 {
            return;
        }
        let mut factors = gradients.index_axis(Axis(0), 0).to_owned();
        blur(factors.view_mut(), self.contrast_radius);
        factors.mapv_inplace(|mean| 1.0 / (mean + self.contrast_floor as f32));
        gradients.outer_iter_mut().for_each(|mut plane| plane *= &factors);
    }
}

/// CIE L*u*v* over 100, taking the values as linear light as the paper does.
fn to_luv(red: &mut ArrayViewMut2<f32>, green: &mut ArrayViewMut2<f32>, blue: &mut ArrayViewMut2<f32>) {
    let pixels = flat_mut(red).iter_mut().zip(flat_mut(green)).zip(flat_mut(blue));
    ocellus_math::vectorized!(_ => for ((red, green), blue) in pixels {
        let x = 0.4124 * *red + 0.3576 * *green + 0.1805 * *blue;
        let y = 0.2126 * *red + 0.7152 * *green + 0.0722 * *blue;
        let z = 0.0193 * *red + 0.1192 * *green + 0.9505 * *blue;
        let lightness = if y > 0.008_856 { 1.16 * cube_root(y) - 0.16 } else { 9.033 * y };
        let scale = 1.0 / (x + 15.0 * y + 3.0 * z + 1e-20);
        *red = lightness;
        *green = 13.0 * lightness * (4.0 * x * scale - 0.197_84);
        *blue = 13.0 * lightness * (9.0 * y * scale - 0.468_34);
    });
}

/// For values from 0.008 to 1, to within 1e-4; unlike `cbrt`, it vectorises.
#[inline(always)]
fn cube_root(value: f32) -> f32 {
    let root = value.sqrt();
    let guess = 0.4 * root + 0.6 * root.sqrt();
    let cube = guess * guess * guess;
    // One step of Halley's method.
    guess * (cube + 2.0 * value) / (2.0 * cube + value)
}

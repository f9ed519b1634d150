//! Histograms of uniform local binary patterns (Ojala, Pietikäinen and Mäenpää, 2002).
//!
//! A pattern has a bit for each point on a circle that is at least as bright as the centre. Ties are
//! common, so the points are interpolated in `f64` and in scikit-image's order, which gives its very codes.

use std::f64::consts::TAU;

use ndarray::{Array2, s};
use ocellus_artifact::stored;
use ocellus_core::{Error, Explanation, Picture, Plane, Result, Shape};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Describe, Pictures};
use crate::grid;
use crate::planar::{brightness, flat, tile};
use crate::step::Step;

/// Histograms of uniform local binary patterns.
#[derive(Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Lbp {
    /// The number of points on the circle.
    points: u32,
    /// The circle's radius, in pixels.
    radius: f64,
    /// Whether patterns that differ by a rotation share a bin.
    rotation_invariant: bool,
    /// There is a histogram for each of `grid` x `grid` regions.
    grid: usize,
}
stored! { only Lbp { points: u32, radius: f64, rotation_invariant: bool, grid: usize } }

impl Default for Lbp {
    fn default() -> Self {
        Self { points: 8, radius: 1.0, rotation_invariant: false, grid: 2 }
    }
}

impl Step for Lbp {
    const NAME: &'static str = "lbp";
    type Settings = Self;

    fn check(settings: &Self) -> Result<()> {
        Error::require((2..=24).contains(&settings.points), "points", "from 2 to 24")?;
        Error::require((0.5..=64.0).contains(&settings.radius), "radius", "from 0.5 to 64")?;
        grid::check(settings.grid)
    }
}

impl Describe for Lbp {
    fn build(settings: Self, pictures: &Pictures) -> Result<Self> {
        pictures.require_side(settings.grid, "grid")?;
        pictures.require_side(2 * settings.radius.ceil() as usize + 1, "radius")?;
        Ok(settings)
    }

    fn describe(&self, picture: &Picture, row: &mut [f32]) {
        grid::histograms(self.codes(picture).view(), self.grid, row);
    }

    fn planes(&self) -> Vec<Plane> {
        let shape =
            Shape { width: self.grid, height: self.grid, channels: self.irregular_code() as usize + 1 };
        vec![Plane { name: Self::NAME.to_owned(), shape }]
    }

    fn explain(&self, picture: &Picture) -> Vec<Explanation> {
        let tiles = vec![tile("codes", self.codes(picture).mapv(|code| code as f32).view())];
        vec![Explanation::Tiles { title: "Local binary patterns".to_owned(), tiles }]
    }
}

impl Lbp {
    fn codes(&self, picture: &Picture) -> Array2<u32> {
        let framed = Framed::new(picture, self.radius.ceil() as usize + 1);
        let mut patterns = vec![0; picture.shape.height * picture.shape.width];
        ocellus_math::vectorized!(_ => {
            for point in 0..self.points {
                let (sine, cosine) = (TAU * f64::from(point) / f64::from(self.points)).sin_cos();
                let offset = [-sine, cosine].map(|share| (self.radius * share * 1e5).round() / 1e5);
                framed.mark_brighter(offset, 1 << point, &mut patterns);
            }
            for pattern in &mut patterns {
                *pattern = self.code(*pattern);
            }
        });
        Array2::from_shape_vec((picture.shape.height, picture.shape.width), patterns).expect("sized above")
    }

    /// A uniform pattern has one run of ones: it is known by the run's length and, perhaps, its start.
    #[inline(always)]
    fn code(&self, pattern: u32) -> u32 {
        let (points, ones) = (self.points, pattern.count_ones());
        let before = (pattern << 1) | (pattern >> (points - 1));
        let starts = pattern & !before;
        let start = starts.wrapping_sub(1).count_ones();
        let rotation = if start == 0 { 0 } else { points.wrapping_sub(start) };
        let rotation = if starts == 0 { 0 } else { rotation };
        let uniform =
            if self.rotation_invariant | (ones == 0) { ones } else { 1 + (ones - 1) * points + rotation };
        if starts.count_ones() > 1 { self.irregular_code() } else { uniform }
    }

    /// The last code, which all patterns that are not uniform share.
    #[inline(always)]
    fn irregular_code(&self) -> u32 {
        if self.rotation_invariant { self.points + 1 } else { self.points * (self.points - 1) + 2 }
    }
}

/// A picture's brightness in a black frame.
struct Framed {
    values: Array2<f32>,
    margin: usize,
    width: usize,
}

impl Framed {
    fn new(picture: &Picture, margin: usize) -> Self {
        let Shape { width, height, .. } = picture.shape;
        let mut values = Array2::zeros((height + 2 * margin, width + 2 * margin));
        values.slice_mut(s![margin..margin + height, margin..margin + width]).assign(&brightness(picture));
        Self { values, margin, width }
    }

    /// Sets `bit` for each pixel whose neighbour at this offset is not darker than it.
    #[inline(always)]
    fn mark_brighter(&self, [down, across]: [f64; 2], bit: u32, patterns: &mut [u32]) {
        let fraction = |index: usize, offset: f64| (index as f64 + offset) - (index as f64 + offset.floor());
        let rightwards: Vec<f64> = (0..self.width).map(|x| fraction(x, across)).collect();
        let (top, left) = (down.floor() as isize, across.floor() as isize);
        for (y, patterns) in patterns.chunks_exact_mut(self.width).enumerate() {
            let [centres, above, below] =
                [(0, 0), (top, left), (top + 1, left)].map(|step| self.row(y, step));
            if down.fract() == 0.0 && across.fract() == 0.0 {
                for ((pattern, near), centre) in patterns.iter_mut().zip(above).zip(centres) {
                    *pattern |= if near >= centre { bit } else { 0 };
                }
                continue;
            }
            let downwards = fraction(y, down);
            let corners = above.iter().zip(&above[1..]).zip(below.iter().zip(&below[1..]));
            for (((pattern, &centre), share), (above, below)) in
                patterns.iter_mut().zip(centres).zip(&rightwards).zip(corners)
            {
                let between = |(&left, &right): (&f32, &f32)| {
                    (1.0 - share) * f64::from(left) + share * f64::from(right)
                };
                let near = (1.0 - downwards) * between(above) + downwards * between(below);
                *pattern |= if near >= f64::from(centre) { bit } else { 0 };
            }
        }
    }

    /// Row `y` and one more value, moved by whole pixels.
    #[inline(always)]
    fn row(&self, y: usize, (down, across): (isize, isize)) -> &[f32] {
        let start = (y + self.margin).wrapping_add_signed(down) * self.values.ncols()
            + self.margin.wrapping_add_signed(across);
        &flat(&self.values)[start..][..self.width + 1]
    }
}

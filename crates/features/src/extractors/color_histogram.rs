//! Joint histograms of hue, saturation and value.

use ndarray::Array2;
use ocellus_artifact::stored;
use ocellus_core::{Error, Picture, Plane, Result, Shape};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Describe, Pictures};
use crate::grid;
use crate::planar::{WHITE, flat, planar};
use crate::step::Step;

/// The share of pixels in each bin of hue, saturation and value. Grey pictures have bins of value only.
#[derive(Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct ColorHistogram {
    /// The number of bins of hue.
    hues: u32,
    /// The number of bins of saturation.
    saturations: u32,
    /// The number of bins of value, which is the brightest of red, green and blue.
    values: u32,
    /// There is a histogram for each of `grid` x `grid` regions.
    grid: usize,
}
stored! { only ColorHistogram { hues: u32, saturations: u32, values: u32, grid: usize } }

impl Default for ColorHistogram {
    fn default() -> Self {
        Self { hues: 12, saturations: 4, values: 4, grid: 1 }
    }
}

impl Step for ColorHistogram {
    const NAME: &'static str = "color_histogram";
    type Settings = Self;

    fn check(settings: &Self) -> Result<()> {
        for (key, bins) in
            [("hues", settings.hues), ("saturations", settings.saturations), ("values", settings.values)]
        {
            Error::require((1..=256).contains(&bins), key, "from 1 to 256")?;
        }
        grid::check(settings.grid)
    }
}

impl Describe for ColorHistogram {
    fn build(settings: Self, pictures: &Pictures) -> Result<Self> {
        pictures.require_side(settings.grid, "grid")?;
        Ok(if pictures.shape.channels == 1 { Self { hues: 1, saturations: 1, ..settings } } else { settings })
    }

    fn describe(&self, picture: &Picture, row: &mut [f32]) {
        let Shape { width, height, channels } = picture.shape;
        let planes = planar(picture);
        let [reds, greens, blues] =
            [0, 1, 2].map(|colour| &flat(&planes)[colour % channels * width * height..]);
        let mut codes = vec![0; width * height];
        ocellus_math::vectorized!(_ => for (((code, &red), &green), &blue) in codes.iter_mut().zip(reds).zip(greens).zip(blues) {
            *code = self.code(red, green, blue);
        });
        let codes = Array2::from_shape_vec((height, width), codes).expect("sized above");
        grid::histograms(codes.view(), self.grid, row);
    }

    fn planes(&self) -> Vec<Plane> {
        let channels = (self.hues * self.saturations * self.values) as usize;
        vec![Plane {
            name: "colours".to_owned(),
            shape: Shape { width: self.grid, height: self.grid, channels },
        }]
    }
}

impl ColorHistogram {
    #[inline(always)]
    fn code(&self, red: f32, green: f32, blue: f32) -> u32 {
        let value = red.max(green).max(blue);
        let chroma = value - red.min(green).min(blue);
        // The hue in sixths of a turn, times the chroma.
        let from_red = green - blue + if green < blue { 6.0 * chroma } else { 0.0 };
        let from_other = if value == green { 2.0 * chroma + blue - red } else { 4.0 * chroma + red - green };
        let hue = if value == red { from_red } else { from_other };
        let colour =
            bin(hue, 6.0 * chroma, self.hues) * self.saturations + bin(chroma, value, self.saturations);
        colour * self.values + bin(value, WHITE, self.values)
    }
}

/// Which of `bins` equal bins holds `part / whole`; 0 / 0 is in the first.
#[inline(always)]
fn bin(part: f32, whole: f32, bins: u32) -> u32 {
    // Adding 2^23 leaves a whole number in the low bits; `as` saturates, and so would not vectorise.
    const SHIFT: f32 = (1 << 23) as f32;
    let position = (part * bins as f32 / whole).max(0.0).min(bins as f32 - 1.0);
    (position.floor() + SHIFT).to_bits() - SHIFT.to_bits()
}

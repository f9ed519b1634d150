//! Haar-like features (Viola and Jones, 2001): two, three or four bricks side by side, with alternating
//! signs. An integral image gives each brick's mean brightness in four look-ups.

use ndarray::Array2;
use ocellus_artifact::stored;
use ocellus_core::{Error, Picture, Plane, Result, Shape};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Describe, Pictures};
use crate::planar::{WHITE, brightness, flat};
use crate::step::Step;
use crate::vector::add_scaled;

/// Each pattern's name, and its bricks downwards and across. The top left brick is the negative one.
const PATTERNS: [(&str, usize, usize); 5] = [
    ("vertical edge", 1, 2),
    ("horizontal edge", 2, 1),
    ("vertical line", 1, 3),
    ("horizontal line", 3, 1),
    ("chequer", 2, 2),
];

pub struct Haar {
    /// Every pair of a height and a width is a size of brick.
    heights: Vec<Placement>,
    widths: Vec<Placement>,
}
stored! { only Haar { heights: Vec<Placement>, widths: Vec<Placement> } }

/// Edges, lines and chequers made of bricks of several sizes.
#[derive(Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    /// The shortest side of a brick, in pixels.
    brick: usize,
    /// The number of lengths that a side can have, each twice the last.
    scales: usize,
    /// Whether a pattern moves in steps of half a brick, in place of a whole one.
    overlap: bool,
}

impl Default for Settings {
    fn default() -> Self {
        Self { brick: 2, scales: 3, overlap: false }
    }
}

/// Where bricks of one length lie along one axis.
#[derive(Clone, Copy)]
struct Placement {
    length: usize,
    /// It divides the length.
    step: usize,
    count: usize,
}
stored! { Placement { length: usize, step: usize, count: usize } }

impl Placement {
    fn steps_per_brick(self) -> usize {
        self.length / self.step
    }

    /// The number of places for a run of `bricks`.
    fn places(self, bricks: usize) -> usize {
        self.count.saturating_sub((bricks - 1) * self.steps_per_brick())
    }
}

impl Step for Haar {
    const NAME: &'static str = "haar";
    type Settings = Settings;

    fn check(settings: &Settings) -> Result<()> {
        Error::require((1..=1024).contains(&settings.brick), "brick", "from 1 to 1024")?;
        Error::require((1..=10).contains(&settings.scales), "scales", "from 1 to 10")
    }
}

impl Describe for Haar {
    fn build(Settings { brick, scales, overlap }: Settings, pictures: &Pictures) -> Result<Self> {
        pictures.require_side(2 * brick, "brick")?;
        let along = |size: usize| {
            let lengths = (0..scales).map(|scale| brick << scale).filter(|&length| length <= size);
            let place = |length: usize| {
                let step = if overlap && length.is_multiple_of(2) { length / 2 } else { length };
                Placement { length, step, count: (size - length) / step + 1 }
            };
            lengths.map(place).collect()
        };
        Ok(Self { heights: along(pictures.shape.height), widths: along(pictures.shape.width) })
    }

    fn describe(&self, picture: &Picture, mut row: &mut [f32]) {
        let integral = integral(picture);
        for (down, across) in self.sizes() {
            let means = brick_means(&integral, down, across);
            for (_, tall, wide) in PATTERNS {
                for y in 0..down.places(tall) {
                    let line = row.split_off_mut(..across.places(wide)).expect("the planes fill the row");
                    for (below, beside) in (0..tall * wide).map(|brick| (brick / wide, brick % wide)) {
                        let start = (y + below * down.steps_per_brick()) * across.count
                            + beside * across.steps_per_brick();
                        let sign = if (below + beside).is_multiple_of(2) { -1.0 } else { 1.0 };
                        add_scaled(line, means.get(start..).unwrap_or_default(), sign);
                    }
                }
            }
        }
    }

    fn planes(&self) -> Vec<Plane> {
        let planes = self.sizes().flat_map(|(down, across)| {
            PATTERNS.map(|(name, tall, wide)| Plane {
                name: format!("{name}, {} x {}", across.length, down.length),
                shape: Shape::gray(across.places(wide), down.places(tall)),
            })
        });
        planes.filter(|plane| plane.shape.values() > 0).collect()
    }
}

impl Haar {
    fn sizes(&self) -> impl Iterator<Item = (Placement, Placement)> {
        self.heights.iter().flat_map(|&down| self.widths.iter().map(move |&across| (down, across)))
    }
}

/// The sum of the brightness above and to the left of each corner between pixels.
fn integral(picture: &Picture) -> Array2<f64> {
    let Shape { width, height, .. } = picture.shape;
    let mut sums = vec![0.0; (height + 1) * (width + 1)];
    for (y, row) in flat(&brightness(picture)).chunks_exact(width).enumerate() {
        let (above, below) = sums[y * (width + 1)..].split_at_mut(width + 1);
        let mut running = 0.0;
        for ((sum, above), &value) in below[1..].iter_mut().zip(&above[1..]).zip(row) {
            running += f64::from(value);
            *sum = above + running;
        }
    }
    Array2::from_shape_vec((height + 1, width + 1), sums).expect("sized above")
}

fn brick_means(integral: &Array2<f64>, down: Placement, across: Placement) -> Vec<f32> {
    let scale = 1.0 / (f64::from(WHITE) * (down.length * across.length) as f64);
    let mut means = Vec::with_capacity(down.count * across.count);
    for y in (0..down.count).map(|place| place * down.step) {
        let (top, bottom) = (integral.row(y), integral.row(y + down.length));
        let column = |x: usize| bottom[x] - top[x];
        let lefts = (0..across.count).map(|place| place * across.step);
        means.extend(lefts.map(|x| ((column(x + across.length) - column(x)) * scale) as f32));
    }
    means
}

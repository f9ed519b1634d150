//! Altered copies of a picture, to train on beside it.

use ocellus_artifact::stored;
use ocellus_core::{Error, Generator, Picture, Pixels, Rect, Result, Shape, generator};
use rand::RngExt;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Window, retaken, warp};

const MOST_COPIES: usize = 1000;

/// How many copies of each training picture are made, and how far they may differ from it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Augmentation {
    /// The number of copies beside each picture.
    pub copies: usize,
    /// Mirror the first copy and every second one after it.
    pub mirror: bool,
    /// Move by up to this share of the width and of the height.
    pub shift: f64,
    /// Enlarge or shrink by up to this share.
    pub scale: f64,
    /// Turn by up to this many degrees, either way.
    pub rotate: f64,
    /// Cut off up to this share of the width and height, at a random place, and enlarge the rest.
    pub crop: f64,
    /// Brighten or darken by up to this share.
    pub brightness: f64,
    /// As another camera might have taken it: at random blurred, lit from one side, toned, noisy or grey.
    pub retake: bool,
}
stored! { only Augmentation {
    copies: usize, mirror: bool, shift: f64, scale: f64, rotate: f64, crop: f64, brightness: f64, #[serde(default)] retake: bool,
} }

impl Augmentation {
    pub fn check(&self) -> Result<()> {
        let Self { shift, scale, crop, brightness, .. } = *self;
        let shares = [("shift", shift), ("scale", scale), ("crop", crop), ("brightness", brightness)];
        for (key, share) in shares {
            Error::require((0.0..1.0).contains(&share), key, "a share, at least 0 and below 1")?;
        }
        Error::require((0.0..=180.0).contains(&self.rotate), "rotate", "from 0 to 180 degrees")?;
        Error::require(self.copies <= MOST_COPIES, "copies", &format!("at most {MOST_COPIES}"))?;
        if *self == (Self { copies: self.copies, ..Self::default() }) {
            let wanted = "0 unless something alters them, such as `mirror` or `shift`";
            Error::require(self.copies == 0, "copies", wanted)
        } else {
            Error::require(self.copies > 0, "copies", "at least 1 for the other settings to take effect")
        }
    }

    /// Copy number `copy`, counted from 1, in the picture's own shape. Give each picture a `seed` of its own.
    pub fn view(&self, picture: &Picture, copy: usize, seed: u64) -> Picture {
        let (window, light, mut random) = self.changes(picture.shape, copy, seed);
        let mut view = warp(picture, window, picture.shape.width, picture.shape.height);
        if let Some(factor) = light {
            brighten(&mut view.pixels, factor);
        }
        if self.retake { retaken(view, &mut random) } else { view }
    }

    /// What a copy shows and the factor on its brightness, with the generator for the rest.
    pub(crate) fn changes(&self, shape: Shape, copy: usize, seed: u64) -> (Window, Option<f32>, Generator) {
        let mut random = generator(seed, "augmentation", copy as u64);
        let mut within = |limit: f64| (limit * random.random_range(-1.0..=1.0)) as f32;
        let kept = 1.0 - within(self.crop).abs();
        let size = kept / (1.0 + within(self.scale));
        let [(x, width), (y, height)] = [shape.width, shape.height].map(|side| {
            let center = 0.5 + within(self.shift) + within(0.5) * (1.0 - kept);
            (side as f32 * (center - size / 2.0), side as f32 * size)
        });
        let rect = Rect { x, y, width, height };
        let window = Window { rect, degrees: within(self.rotate), mirrored: self.mirror && copy % 2 == 1 };
        let light = (self.brightness > 0.0).then(|| 1.0 + within(self.brightness));
        (window, light, random)
    }
}

fn brighten(pixels: &mut Pixels, factor: f32) {
    match pixels {
        Pixels::Bytes(bytes) => {
            let factor = (factor * 256.0).round() as u32;
            bytes.iter_mut().for_each(|byte| *byte = ((u32::from(*byte) * factor + 128) >> 8).min(255) as u8);
        }
        Pixels::Floats(floats) => floats.iter_mut().for_each(|value| *value = (*value * factor).min(1.0)),
    }
}

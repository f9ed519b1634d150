//! A picture's [`ChannelSettings::map`] as a row.

use ndarray::Array3;
use ocellus_artifact::stored;
use ocellus_core::{Dense, Explanation, Picture, Plane, Result, Shape};

use super::{Describe, Pictures};
use crate::ChannelSettings;
use crate::planar::{flat, tile};
use crate::step::Step;

pub struct Channels {
    settings: ChannelSettings,
    shape: Shape,
}
stored! { only Channels { #[serde(with = "Stored")] settings: ChannelSettings, shape: Shape } }

impl Step for Channels {
    const NAME: &'static str = "channels";
    type Settings = ChannelSettings;

    fn check(settings: &ChannelSettings) -> Result<()> {
        settings.check()
    }
}

impl Describe for Channels {
    fn build(settings: ChannelSettings, pictures: &Pictures) -> Result<Self> {
        pictures.require_side(settings.shrink, "shrink")?;
        Ok(Self { settings, shape: pictures.shape })
    }

    fn describe(&self, picture: &Picture, row: &mut [f32]) {
        row.copy_from_slice(flat(&self.settings.map(picture)));
    }

    fn dense(&self) -> Option<&dyn Dense> {
        Some(&self.settings)
    }

    fn planes(&self) -> Vec<Plane> {
        let shape =
            Shape::gray(self.shape.width / self.settings.shrink, self.shape.height / self.settings.shrink);
        self.settings.names(self.shape.channels).into_iter().map(|name| Plane { name, shape }).collect()
    }

    fn explain(&self, picture: &Picture) -> Vec<Explanation> {
        let (names, map) = (self.settings.names(self.shape.channels), self.settings.map(picture));
        let tiles = names.iter().zip(map.outer_iter()).map(|(name, plane)| tile(name, plane)).collect();
        vec![Explanation::Tiles { title: "Channels".to_owned(), tiles }]
    }
}

impl Dense for ChannelSettings {
    fn cell(&self) -> usize {
        self.shrink
    }

    fn reach(&self) -> usize {
        let pixels = 1 + usize::from(self.blur_pixels) + if self.soft_cells { self.shrink / 2 } else { 0 };
        pixels.div_ceil(self.shrink) + self.contrast_radius + usize::from(self.blur_cells)
    }

    fn map(&self, picture: &Picture) -> Array3<f32> {
        Self::map(self, picture)
    }
}

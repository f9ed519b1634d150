//! Second-order pooling (Carreira, Caseiro, Batista and Sminchisescu, 2012): the mean of x xᵀ over a
//! picture's patches x, raised to a power as a matrix so that the commonest patterns do not drown the rest.
//!
//! It tells apart what a learned dictionary does, but learns nothing, so it is computed once for all folds.

use ocellus_artifact::stored;
use ocellus_core::{Error, Picture, Result};
use ocellus_math::{Aligned, Gram};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Describe, Pictures};
use crate::patches::{PatchSettings, Patches};
use crate::step::Step;

/// This many patches at a time stay in the first-level cache.
const BATCH: usize = 64;
/// A patch's place is its two coordinates and a constant, whose products with the patch give its mean.
const PLACE_VALUES: usize = 3;

pub struct Covariance {
    settings: Settings,
    patch_values: usize,
    /// With the place and the colour.
    values: usize,
}
stored! { only Covariance { #[serde(with = "Stored")] settings: Settings, patch_values: usize, values: usize } }

/// How the values of a picture's patches vary together.
#[derive(Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    /// Which patches are taken.
    patches: PatchSettings,
    /// The weight of a patch's place in the picture, beside its own length of 1; 0 leaves it out.
    place: f64,
    /// The weight of a patch's colour; 0 leaves it out.
    color: f64,
    /// The power of the matrix. The lower it is, the more faint patterns count.
    power: f64,
}
stored! { only Settings { #[serde(with = "Stored")] patches: PatchSettings, place: f64, color: f64, power: f64 } }

impl Default for Settings {
    fn default() -> Self {
        Self { patches: PatchSettings::default(), place: 0.0, color: 0.0, power: 0.25 }
    }
}

impl Step for Covariance {
    const NAME: &'static str = "covariance";
    type Settings = Settings;

    fn check(settings: &Settings) -> Result<()> {
        settings.patches.check().map_err(|error| error.under("patches"))?;
        for (key, weight) in [("place", settings.place), ("color", settings.color)] {
            Error::require((0.0..=100.0).contains(&weight), key, "from 0 to 100")?;
        }
        Error::require((0.1..=0.9).contains(&settings.power), "power", "from 0.1 to 0.9")
    }
}

impl Describe for Covariance {
    fn build(settings: Settings, pictures: &Pictures) -> Result<Self> {
        pictures.require_side(settings.patches.span(1), "patches")?;
        let patch_values = settings.patches.values(pictures.shape.channels);
        let place_values = if settings.place > 0.0 { PLACE_VALUES } else { 0 };
        let colour_values = if settings.color > 0.0 { pictures.shape.channels } else { 0 };
        Ok(Self { settings, patch_values, values: patch_values + place_values + colour_values })
    }

    fn features(&self) -> usize {
        self.values * (self.values + 1) / 2
    }

    fn describe(&self, picture: &Picture, mut row: &mut [f32]) {
        let patches = Patches::new(picture, self.settings.patches);
        let power = self.gram(&patches).power(self.settings.power as f32);
        let scale = ((patches.down * patches.across) as f32).powf(-self.settings.power as f32);
        for (index, line) in power.chunks_exact(self.width()).take(self.values).enumerate() {
            let upper = row.split_off_mut(..self.values - index).expect("the triangle fills the row");
            upper.iter_mut().zip(&line[index..]).for_each(|(feature, value)| *feature = value * scale);
        }
    }
}

impl Covariance {
    fn width(&self) -> usize {
        self.values.next_multiple_of(Aligned::LANES)
    }

    fn gram(&self, patches: &Patches) -> Gram {
        let width = self.width();
        let mut gram = Gram::new(width);
        let mut batch = Aligned::filled(2 * BATCH * width, 0.0);
        let mut filled = 0;
        for y in 0..patches.down {
            for left in (0..patches.across).step_by(BATCH) {
                let columns = left..patches.across.min(left + BATCH);
                let rows = &mut batch[filled * width..][..columns.len() * width];
                patches.read(y, columns.clone(), rows, width);
                for (x, row) in columns.clone().zip(rows.chunks_exact_mut(width)) {
                    self.add_context(patches, y, x, &mut row[self.patch_values..self.values]);
                }
                filled += columns.len();
                if filled >= BATCH {
                    gram.add(&batch[..std::mem::take(&mut filled) * width]);
                }
            }
        }
        gram.add(&batch[..filled * width]);
        gram
    }

    fn add_context(&self, patches: &Patches, y: usize, x: usize, mut context: &mut [f32]) {
        if self.settings.place > 0.0 {
            let centred = |at: usize, count: usize| (2 * at + 1) as f32 / count as f32 - 1.0;
            let place = [centred(x, patches.across), centred(y, patches.down), 1.0];
            let values = context.split_off_mut(..PLACE_VALUES).expect("counted in `values`");
            values.copy_from_slice(&place.map(|value| value * self.settings.place as f32));
        }
        for (value, colour) in context.iter_mut().zip(patches.colour(y, x)) {
            *value = colour * self.settings.color as f32;
        }
    }
}

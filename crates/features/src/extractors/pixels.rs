//! The picture itself, as values in 0…1.

use ocellus_artifact::stored;
use ocellus_core::{Picture, Plane, Result, Shape};

use super::{Describe, Pictures};
use crate::step::{NoSettings, Step};

pub struct Pixels {
    shape: Shape,
}
stored! { only Pixels { shape: Shape } }

impl Step for Pixels {
    const NAME: &'static str = "pixels";
    type Settings = NoSettings;
}

impl Describe for Pixels {
    const IS_CHEAP: bool = true;

    fn build(_: NoSettings, pictures: &Pictures) -> Result<Self> {
        Ok(Self { shape: pictures.shape })
    }

    fn describe(&self, picture: &Picture, row: &mut [f32]) {
        row.copy_from_slice(&picture.floats());
    }

    fn planes(&self) -> Vec<Plane> {
        vec![Plane { name: Self::NAME.to_owned(), shape: self.shape }]
    }
}

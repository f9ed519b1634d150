//! The extractors, one to a file, and what makes each of them a [`ocellus_core::Extractor`].

mod box_filters;
mod channels;
mod color_histogram;
mod covariance;
mod dictionary;
mod haar;
mod hog;
mod lbp;
mod pixels;

use ocellus_artifact::{Stored, pack, unpack_any};
use ocellus_core::{
    Dense, Explanation, Extractor, ExtractorKind, LearningError, Params, Part, Picture, PictureError, Plane,
    Result, Shape,
};
use serde::{Deserialize, Serialize};

use crate::step::{Kind, Step};

pub use self::box_filters::BoxFilters;
pub use self::channels::Channels;
pub use self::color_histogram::ColorHistogram;
pub use self::covariance::Covariance;
pub use self::dictionary::Dictionary;
pub use self::haar::Haar;
pub use self::hog::Hog;
pub use self::lbp::Lbp;
pub use self::pixels::Pixels;

/// A longer row is surely a mistake in the settings, and a few thousand of them would fill the memory.
const MOST_FEATURES: usize = 1 << 24;

/// A step that describes pictures of the one shape that it was built for.
pub trait Describe: Step + Stored {
    const LEARNS: bool = false;
    const IS_CHEAP: bool = false;

    fn build(settings: Self::Settings, pictures: &Pictures) -> Result<Self>;

    fn features(&self) -> usize {
        self.planes().iter().map(|plane| plane.shape.values()).sum()
    }

    /// Writes into `row`, which holds zeros.
    fn describe(&self, picture: &Picture, row: &mut [f32]);

    fn dense(&self) -> Option<&dyn Dense> {
        None
    }

    fn planes(&self) -> Vec<Plane> {
        Vec::new()
    }

    fn explain(&self, _picture: &Picture) -> Vec<Explanation> {
        Vec::new()
    }
}

/// What an extractor is built for. Only one that learns is given `training` pictures.
pub struct Pictures<'a> {
    pub shape: Shape,
    pub training: &'a [&'a Picture],
    pub seed: u64,
}

impl Pictures<'_> {
    /// Refuses pictures with a side of less than `side`, which the setting `key` calls for.
    fn require_side(&self, side: usize, key: &str) -> Result<()> {
        (self.shape.width.min(self.shape.height) >= side).ok_or_else(|| {
            PictureError::TooSmallForStep { found: self.shape, key: key.into(), side }.under(key)
        })
    }
}

impl<D: Describe> ExtractorKind for Kind<D> {
    fn build(
        &self,
        settings: &Params,
        shape: Shape,
        training: &[&Picture],
        seed: u64,
    ) -> Result<Box<dyn Extractor>> {
        training.iter().try_for_each(|picture| require_shape(picture, shape))?;
        let pictures = Pictures { shape, training, seed };
        let step = D::build(D::settings(settings)?, &pictures).map_err(|error| error.at(D::NAME))?;
        let features = step.features();
        (features <= MOST_FEATURES).ok_or(LearningError::TooManyFeatures { step: D::NAME, features })?;
        Ok(Box::new(Built { shape, features, step }))
    }

    fn load(&self, part: &Part) -> Result<Box<dyn Extractor>> {
        Ok(Box::new(unpack_any::<Built<D>>(part, D::MIGRATIONS)?))
    }

    fn learns(&self) -> bool {
        D::LEARNS
    }

    fn is_cheap(&self) -> bool {
        D::IS_CHEAP
    }
}

#[derive(Serialize, Deserialize)]
#[serde(bound = "D: Stored")]
struct Built<D> {
    shape: Shape,
    features: usize,
    #[serde(with = "Stored")]
    step: D,
}

impl<D: Describe> Extractor for Built<D> {
    fn features(&self) -> usize {
        self.features
    }

    fn extract(&self, picture: &Picture, row: &mut [f32]) -> Result<()> {
        require_shape(picture, self.shape).map(|()| self.step.describe(picture, row))
    }

    fn save(&self) -> Part {
        pack(D::NAME, D::MIGRATIONS.len() as u32 + 1, self)
    }

    fn dense(&self) -> Option<&dyn Dense> {
        self.step.dense()
    }

    fn planes(&self) -> Vec<Plane> {
        self.step.planes()
    }

    fn explain(&self, picture: &Picture) -> Vec<Explanation> {
        if picture.shape == self.shape { self.step.explain(picture) } else { Vec::new() }
    }
}

fn require_shape(picture: &Picture, shape: Shape) -> Result<()> {
    (picture.shape == shape)
        .ok_or_else(|| PictureError::WrongShape { found: picture.shape, wanted: shape }.into())
}

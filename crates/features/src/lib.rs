//! Extractors, which turn prepared pictures into rows, and transforms, which are fitted to rows.
//! `docs/features.md` describes each one.

mod atoms;
mod band;
mod blur;
mod channel_map;
mod decompose;
mod extractors;
mod gradient;
mod grid;
mod patches;
mod planar;
mod step;
#[cfg(test)]
mod tests;
mod transforms;
mod vector;

use ocellus_core::Registry;

pub use crate::channel_map::ChannelSettings;
use crate::step::Kind;

/// Adds every extractor and transform of this crate.
pub fn register(registry: Registry) -> Registry {
    registry
        .with_extractor(Kind::<extractors::Pixels>::new())
        .with_extractor(Kind::<extractors::BoxFilters>::new())
        .with_extractor(Kind::<extractors::Hog>::new())
        .with_extractor(Kind::<extractors::Lbp>::new())
        .with_extractor(Kind::<extractors::Haar>::new())
        .with_extractor(Kind::<extractors::ColorHistogram>::new())
        .with_extractor(Kind::<extractors::Channels>::new())
        .with_extractor(Kind::<extractors::Covariance>::new())
        .with_extractor(Kind::<extractors::Dictionary>::new())
        .with_transform(Kind::<transforms::Balance>::new())
        .with_transform(Kind::<transforms::SquareRoot>::new())
        .with_transform(Kind::<transforms::UnitLength>::new())
        .with_transform(Kind::<transforms::First>::new())
        .with_transform(Kind::<transforms::Pca>::new())
        .with_transform(Kind::<transforms::MinMax>::new())
        .with_transform(Kind::<transforms::Standardize>::new())
}

//! Extractors, which turn prepared pictures into rows, and transforms, which are fitted to rows.
//! `docs/features.md` describes each one.

mod band;
mod extractors;
mod planar;
mod step;
mod transforms;

use ocellus_core::Registry;

use crate::step::Kind;

/// Adds every extractor and transform of this crate.
pub fn register(registry: Registry) -> Registry {
    registry
        .with_extractor(Kind::<extractors::Pixels>::new())
        .with_extractor(Kind::<extractors::BoxFilters>::new())
        .with_transform(Kind::<transforms::MinMax>::new())
        .with_transform(Kind::<transforms::Standardize>::new())
}

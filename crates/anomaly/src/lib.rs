//! Finds faults from good pictures alone, as PatchCore does (Roth and others, 2022): a patch is as anomalous as it is far
//! from the nearest patches of the good pictures, and a picture is as anomalous as its worst patches.
//!
//! `patches` describes them, `fit` fills a memory bank for each size of picture, and `finder` is the fitted model.

mod export;
mod finder;
mod fit;
mod inspection;
mod patches;
mod specks;

pub use finder::{FaultFinder, Scale};
pub use fit::{GoodPictures, HeldOut, Plan, cache_patches, fit};
pub use inspection::{ANOMALOUS, AnomalyMap, FAULT, GOOD, Inspection};
pub use patches::Backbone;

//! How far a vector lies from the known ones. Fault finders ask that of patches, and classifiers of whole pictures.

mod bank;
mod core_set;
#[cfg(test)]
mod tests;

pub use bank::{Bank, to_unit_length};
pub use core_set::{CoreSet, core_set};

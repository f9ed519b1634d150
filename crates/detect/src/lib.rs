//! Finding objects in whole pictures. This crate names no family.

mod scan;

pub use scan::Scan;

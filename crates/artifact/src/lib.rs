//! The file envelope and the content-addressed store. This crate knows nothing of what a stage computes.

mod body;
mod envelope;
mod shelf;
mod store;

pub use body::{Floats, pack, unpack};
pub use envelope::{Artifact, Header, from_bytes, read, to_bytes, write, write_atomically};
pub use shelf::Shelf;
pub use store::Store;

//! The file envelope and the content-addressed store. This crate knows nothing of what a stage computes.

mod atomic;
mod body;
mod envelope;
mod gc;
mod journal;
mod shelf;
mod store;

pub use atomic::{PendingFile, write_atomically};
pub use body::{Floats, pack, unpack};
pub use envelope::{Artifact, Header, from_bytes, read, to_bytes, write};
pub use gc::{Freed, collect_garbage};
pub use shelf::Shelf;
pub use store::Store;

/// The file that marks a folder as a run's output, and lists what the run wrote there.
pub const OUTPUT_MANIFEST: &str = ".ocellus-files";

/// Whether some file system refuses this letter in a name.
pub fn is_unfit_for_names(letter: char) -> bool {
    letter.is_control() || r#"/\:*?"<>|"#.contains(letter)
}

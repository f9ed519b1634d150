//! The file envelope, model files, and the interface of caches. This crate knows nothing of what they hold.

mod atomic;
mod body;
mod cache;
mod envelope;
mod item_cache;
mod model_file;
mod part;
mod rounded;
mod sharing;

pub use atomic::{PendingFile, TEMPORARY, write_atomically};
pub use body::Floats;
pub use cache::{Cache, MemoryCache};
pub use envelope::{Artifact, Header, MAGIC, from_bytes, read, to_bytes, write};
pub use item_cache::{INDEX_SUFFIX, ItemCache};
pub use model_file::ModelFile;
pub use part::{Migration, Stored, load_children, node, pack, settings, unpack, unpack_any};
pub use rounded::Rounded;
pub use sharing::{with_repeats, without_repeats};

/// The file that marks a folder as a run's output, and lists what the run wrote there.
pub const OUTPUT_MANIFEST: &str = ".ocellus-files";

/// The file in a folder under `runs/` that says whose results go there.
pub const JOB: &str = ".ocellus-job";

/// Whether some file system refuses this letter in a name.
pub fn is_unfit_for_names(letter: char) -> bool {
    letter.is_control() || r#"/\:*?"<>|"#.contains(letter)
}

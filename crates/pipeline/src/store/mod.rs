//! The content-addressed store on disk, and its garbage collection.

mod folder;
mod gc;
mod journal;

pub use self::folder::Store;
pub use self::gc::{Freed, collect_garbage};

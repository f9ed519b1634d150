//! Where pictures come from: a file, a folder, a zip, a list or memory.

mod archive;
mod files;
mod folder;
mod list;
mod open;
mod resolver;

pub use self::files::Source;
pub use self::resolver::Resolver;

//! Where pictures come from: a file, a folder, an archive, a list or memory.

mod files;
mod folder;
mod limits;
mod list;
mod one_hot;
mod open;
mod resolver;
mod spool;
mod tar;
#[cfg(test)]
mod tests;
mod videos;
mod zip;

pub use self::files::Source;
pub use self::resolver::{Resolver, path_from};

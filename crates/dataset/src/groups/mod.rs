//! Related pictures, and the groups that they form; `docs/groups.md` has the rules.
//!
//! Each sign gives sets of pictures, and `join` unites them. `copies` and `scenes` look at pixels, `filing` at names and
//! folders, and `sequences` at both.

mod clue;
mod copies;
mod filing;

mod join;
mod neighbours;
mod partition;
mod scenes;
mod sequences;
#[cfg(test)]
mod tests;

pub use self::clue::Clue;
pub use self::copies::find_copies;

pub use self::join::Groups;

//! Copies of a picture, and the groups that they form.

mod copies;
mod fingerprint;
mod groups;
mod neighbours;

pub use self::copies::find_copies;
pub use self::fingerprint::Fingerprint;
pub use self::groups::Groups;

//! Folders, archives, lists and pictures in memory to a `Dataset`: its classes, groups and splits.

mod alignment;
mod assemble;
mod audit;
mod cached;
mod fingerprint;
mod groups;
mod hold_out;
mod inspection_set;
mod layout;
mod masks;
pub mod names;
mod settings;
mod source;
pub mod spelling;
mod split;
mod survey;
mod table;
mod test_set;
#[cfg(test)]
mod tests;
mod unlabelled;

pub use assemble::assemble;
pub use audit::{Audit, ClassCount, Duplicates, Sizes, Suspect, audit};
pub use cached::prepared;
pub use groups::{Clue, Groups};
pub use hold_out::hold_out;
pub use inspection_set::{InspectionSet, Specimen};
pub use layout::Layout;

pub use settings::{DataSettings, Grouping, Selection};
pub use source::{Resolver, Source, path_from};
pub use split::{Entry, Split};
pub use survey::{Facts, Survey, warn_of};
pub use table::{Column, Row, Table, number, spreadsheet_text, text, to_csv};
pub use test_set::{TestSettings, test_set};
pub use unlabelled::Unlabelled;

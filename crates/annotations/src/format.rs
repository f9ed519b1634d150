//! What a format of box files supplies.

use ocellus_core::Result;
use ocellus_dataset::Suspect;

use crate::reading::Reading;
use crate::record::Records;

pub trait Format: Sync {
    fn name(&self) -> &'static str;

    /// In lower case.
    fn extensions(&self) -> &'static [&'static str];

    /// Reads the text if it is in this format. An error means that it looks so, and is broken.
    fn read(&self, text: &str, reading: &mut Reading) -> Result<bool>;

    fn pairing(&self) -> Pairing {
        Pairing::WrittenPath
    }

    /// Adds what other files say of the `records` that came from these `files`, such as their splits.
    fn complete(&self, _files: &[&str], _records: &mut Records, _suspects: &mut Vec<Suspect>) -> Result<()> {
        Ok(())
    }
}

/// How a record's picture is found.
#[derive(Clone, Copy, PartialEq)]
pub enum Pairing {
    WrittenPath,
    /// Each picture has a file of its stem. One without is not labelled yet.
    Stem,
    /// The same, but one without has no objects.
    StemOrBackground,
}

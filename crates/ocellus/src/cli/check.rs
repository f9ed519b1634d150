//! `ocellus check`.

use std::path::PathBuf;

use clap::Args;
use ocellus::Result;
use ocellus::artifact::Store;
use ocellus::data::Source;

use crate::print::Format;

#[derive(Args)]
pub struct Check {
    /// Labelled pictures, laid out as for `train`
    data: PathBuf,
    #[command(flatten)]
    format: Format,
}

impl Check {
    pub fn execute(self) -> Result<()> {
        let audit = ocellus::data::audit(&Source::open(&self.data)?, &Store::forgetful())?;
        self.format.print(&audit, &audit)
    }
}

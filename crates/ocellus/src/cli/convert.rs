//! `ocellus convert`.

use std::path::PathBuf;

use clap::Args;
use ocellus::Result;
use ocellus::data::{Conversion, Target, warn_of};

use super::flags::one_of;
use super::print;

/// `ocellus check` lists the others.
const SHOWN_SUSPECTS: usize = 10;

#[derive(Args)]
pub struct Convert {
    /// A box file, or a folder or archive with box files and pictures
    boxes: PathBuf,
    /// The format to write
    #[arg(long, value_name = "FORMAT", value_parser = one_of::<Target>(&["csv", "coco", "voc", "yolo"]))]
    to: Target,
    /// Write the box files and copies of the pictures here; without it, `csv` and `coco` are printed
    #[arg(long, value_name = "DIR", required_if_eq_any([("to", "voc"), ("to", "yolo")]))]
    out: Option<PathBuf>,
}

impl Convert {
    pub fn execute(self) -> Result<()> {
        let conversion = Conversion::open(&self.boxes)?;
        warn_of(&conversion.skipped);
        conversion.suspects.iter().take(SHOWN_SUSPECTS).for_each(|suspect| tracing::warn!("{suspect}"));
        if conversion.suspects.len() > SHOWN_SUSPECTS {
            tracing::warn!("`ocellus check` lists all {} suspect boxes or files", conversion.suspects.len());
        }
        let (text, losses) = match (&self.out, self.to) {
            (Some(folder), to) => (format!("Wrote {}\n", folder.display()), conversion.write(to, folder)?),
            (None, Target::Coco) => conversion.into_coco(),
            (None, _) => (conversion.into_csv(), Vec::new()),
        };
        losses.iter().for_each(|loss| tracing::warn!("{loss}"));
        print::bytes(text.as_bytes())
    }
}

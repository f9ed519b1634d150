//! `ocellus evaluate`.

use std::path::{Path, PathBuf};

use clap::Args;
use ocellus::{ModelFile, Result};
use ocellus_pipeline::Evaluation;

use crate::pipeline::Places;
use crate::print::Format;
use crate::train::run_name;

#[derive(Args)]
pub struct Evaluate {
    /// A .ocellus file
    model: PathBuf,
    /// Labelled pictures, laid out as for `train`; if there is a test split, that is used
    data: PathBuf,
    /// Leave out pictures that cannot be read, and list them in the report
    #[arg(long)]
    skip_unreadable: bool,
    #[command(flatten)]
    places: Places,
    #[command(flatten)]
    format: Format,
}

impl Evaluate {
    pub fn execute(self) -> Result<()> {
        let Self { model, data, skip_unreadable, places: Places { out, store, .. }, format } = self;
        let file: ModelFile = ocellus::artifact::read(&model)?;
        let name = run_name(&model);
        let out = out.unwrap_or_else(|| Path::new("runs").join(format!("{name}-on-{}", run_name(&data))));
        let evaluation = Evaluation { name, data, skip_unreadable, out, store };
        let results =
            evaluation.of_classifier(&file, &ocellus_external::register(ocellus::registry(), None))?;
        format.print_results(&results, &evaluation.out, "")
    }
}

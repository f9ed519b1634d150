//! `ocellus evaluate`.

use std::path::PathBuf;

use clap::Args;
use ocellus::core::SettingError;
use ocellus::data::TestSettings;
use ocellus::{ModelFile, Result, Sought};
use ocellus_pipeline::{Evaluation, Job};
use ocellus_recipes::run_name;

use super::detect::Sizes;
use super::flags::Group;
use super::pipeline::Places;
use super::print::Format;

#[derive(Args)]
pub struct Evaluate {
    /// A .ocellus file
    model: PathBuf,
    /// Labelled pictures or boxes, laid out as for `train`; if there is a test split, that is used
    data: PathBuf,
    /// Leave out pictures that cannot be read, and list them in the report
    #[arg(long)]
    skip_unreadable: bool,
    /// For boxes, the intersection over union from which a found one matches a true one
    #[arg(long, value_name = "X", default_value_t = 0.5, value_parser = overlap)]
    iou: f64,
    #[command(flatten)]
    related: Group,
    #[command(flatten)]
    sizes: Sizes,
    #[command(flatten)]
    places: Places,
    #[command(flatten)]
    format: Format,
}

impl Evaluate {
    pub fn execute(self) -> Result<()> {
        let Self {
            model,
            data,
            skip_unreadable,
            iou,
            related: Group { group },
            sizes,
            places: Places { out, store, .. },
            format,
        } = self;
        let file: ModelFile = ocellus::artifact::read(&model)?;
        let name = run_name(&model);
        let out = out.map_or_else(
            || Job::new(&format!("{name}-on-{}", run_name(&data)), &[&model, &data]).claim(),
            Ok,
        )?;
        let sought = sizes.sought(Sought::ALL.threshold);
        let evaluation = Evaluation {
            name,
            data,
            settings: TestSettings { group, skip_unreadable },
            sought,
            iou,
            out,
            store,
        };
        let registry = ocellus_external::register(ocellus::registry(), None);
        format.print_results(&evaluation.run(&file, &registry)?, &evaluation.out, "")
    }
}

fn overlap(text: &str) -> Result<f64> {
    let number = text.parse().ok().filter(|iou| *iou > 0.0 && *iou <= 1.0);
    number.ok_or_else(|| SettingError::Expected { wanted: "a number above 0 and at most 1" }.into())
}

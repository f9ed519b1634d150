//! `ocellus train`.

use std::path::PathBuf;

use clap::Args;

use ocellus::{Advice, DEFAULT_NETWORK, Data, Effort, Goal, Options, Pretrained, Result, TrainOptions};
use ocellus_pipeline::Job;
use ocellus_recipes::run_name;

use super::flags::{Group, one_of};
use super::pipeline::Places;
use super::print::Format;

#[derive(Args)]
pub struct Train {
    /// A folder or an archive (zip or tar) with a folder of pictures per class, or a CSV of path and label
    #[arg(value_name = "DIR", required_unless_present_any = ["objects", "good"])]
    data: Option<PathBuf>,
    /// Train a fault finder on good pictures alone: a folder or archive of them, or one with train/good and test/KIND
    #[arg(long, value_name = "DIR", conflicts_with_all = ["data", "objects", "positive"])]
    good: Option<PathBuf>,
    /// How much time to spend on accuracy
    #[arg(long, default_value = "normal", value_parser = one_of::<Effort>(&["quick", "normal", "thorough"]))]
    effort: Effort,
    /// Use a pretrained network even where other features would be better; NETWORK is a name on Hugging Face or a
    /// folder
    #[arg(long, value_name = "NETWORK", num_args = 0..=1, require_equals = true, default_missing_value = DEFAULT_NETWORK)]
    pretrained: Option<String>,
    /// Use no pretrained network, and download nothing
    #[arg(long, conflicts_with = "pretrained")]
    no_pretrained: bool,
    /// With two classes, the one that counts as positive [default: the rarer]
    #[arg(long, value_name = "CLASS")]
    positive: Option<String>,
    #[command(flatten)]
    related: Group,
    /// Choose the positive class by a threshold that meets a goal: f1, fpr=0.01 or recall=0.95. For --good, the rate of
    /// false alarms [default: fpr=0.02]
    #[arg(long, value_name = "GOAL")]
    threshold: Option<Goal>,
    /// Leave out pictures that cannot be read, and list them in the report
    #[arg(long)]
    skip_unreadable: bool,
    /// Take frames of the videos among the pictures too; those of one video are a group
    #[arg(long, conflicts_with_all = ["boxes", "crops"])]
    videos: bool,
    /// The source of all randomness
    #[arg(long, default_value_t = 0)]
    seed: u32,
    #[command(flatten)]
    places: Places,
    #[command(flatten)]
    format: Format,
    #[command(flatten)]
    objects: Objects,
}

#[derive(Args)]
#[command(next_help_heading = "Detectors")]
#[command(group = clap::ArgGroup::new("objects").args(["boxes", "crops"]))]
#[group(conflicts_with_all = ["data", "positive", "threshold"])]
struct Objects {
    /// Train a detector on pictures with boxes: a CSV or a labelling tool's file, or a folder or archive with some
    #[arg(long, value_name = "PATH")]
    boxes: Option<PathBuf>,
    /// Train a detector on pictures that each show one object from edge to edge
    #[arg(long, value_name = "DIR", requires = "backgrounds", conflicts_with = "pretrained")]
    crops: Option<PathBuf>,
    /// Pictures without the object
    #[arg(long, value_name = "DIR", requires = "objects")]
    backgrounds: Option<PathBuf>,
    /// What the crops show [default: object]
    #[arg(long, value_name = "NAME", requires = "crops", conflicts_with = "boxes")]
    label: Option<String>,
}

impl Train {
    pub fn execute(self) -> Result<()> {
        let Self {
            effort,
            pretrained,
            positive,
            related: Group { group },
            threshold,
            skip_unreadable,
            videos,
            seed,
            ..
        } = self;
        let usual = if self.no_pretrained { Pretrained::Never } else { Pretrained::Auto };
        let pretrained = pretrained.map_or(usual, Pretrained::Network);
        let Objects { boxes, crops, backgrounds, label } = self.objects;
        let command = if self.data.is_some() || self.good.is_some() { "predict" } else { "detect" };
        let objects = boxes.map(Data::Boxes).or(crops.map(|crops| Data::Crops(crops, label)));
        let data = self
            .data
            .map(Data::Classes)
            .or(objects)
            .or(self.good.map(Data::Good))
            .expect("the usage requires one");
        let Options { out, store, memory, .. } = self.places.options();
        let folder = out.map_or_else(|| Job::new(&run_name(data.path()), &[data.path()]).claim(), Ok)?;
        let (seed, out, store) = (seed.into(), Some(folder.clone()), Some(store));
        let choices =
            TrainOptions { seed, effort, positive, group, threshold, pretrained, ..Default::default() };
        let options = TrainOptions { skip_unreadable, videos, backgrounds, memory, out, store, ..choices };
        let trained = ocellus_recipes::train(data, &options, ocellus::registry())?;
        let model = folder.join("model.ocellus").display().to_string();
        let quoted = shlex::try_quote(&model).unwrap_or_default();
        let hint = trained.assessment.advice.iter().find(|advice| **advice == Advice::TryPretrained);
        let hint = hint.map_or_default(|advice| format!("{advice}\n"));
        let closing = format!("Model: {model}\nTry it: ocellus {command} {quoted} PICTURES\n{hint}");
        self.format.print_results(&trained.results, &folder, &closing)
    }
}

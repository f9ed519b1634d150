//! `ocellus train`.

use std::path::{Path, PathBuf};

use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use ocellus::data::{Grouping, Source};
use ocellus::{Options, Pipeline, Result, Results};
use ocellus_recipes::{ClassifierOptions, DEFAULT_NETWORK, DetectorOptions, Effort};
use ocellus_search::Goal;
use serde::de::DeserializeOwned;

use crate::pipeline::Places;
use crate::print::Format;

const PIPELINE_FILE: &str = "pipeline.toml";
/// Below this accuracy on photos, a pretrained network is worth a mention.
const POOR_ACCURACY: f64 = 0.95;
const LEAST_PHOTO_SIDE: usize = 64;

#[derive(Args)]
pub struct Train {
    /// A folder or a zip with a folder of pictures per class, or a CSV of path and label
    #[arg(value_name = "DIR", required_unless_present = "objects")]
    data: Option<PathBuf>,
    /// How much time to spend on accuracy
    #[arg(long, default_value = "normal", value_parser = one_of::<Effort>(["quick", "normal", "thorough"]))]
    effort: Effort,
    /// Describe the pictures with a pretrained network, which is downloaded once; NETWORK is a name on
    /// Hugging Face or a folder
    #[arg(long, value_name = "NETWORK", num_args = 0..=1, require_equals = true, default_missing_value = DEFAULT_NETWORK)]
    pretrained: Option<String>,
    /// With two classes, the one that counts as positive [default: the rarer]
    #[arg(long, value_name = "CLASS")]
    positive: Option<String>,
    /// What the folds keep together; `folder` suits bursts, or a subfolder per subject
    #[arg(long, default_value = "duplicates", value_parser = one_of::<Grouping>(["duplicates", "folder", "none"]))]
    group: Grouping,
    /// Choose the positive class by a threshold that meets a goal: f1, fpr=0.01 or recall=0.95
    #[arg(long, value_name = "GOAL")]
    threshold: Option<Goal>,
    /// Leave out pictures that cannot be read, and list them in the report
    #[arg(long)]
    skip_unreadable: bool,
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
#[group(conflicts_with_all = ["data", "pretrained", "positive", "group", "threshold"])]
struct Objects {
    /// Train a detector on pictures with boxes: a CSV, VOC, COCO, YOLO, imglab or OpenCV file, or a folder or
    /// zip with some
    #[arg(long, value_name = "PATH")]
    boxes: Option<PathBuf>,
    /// Train a detector on pictures that each show one object from edge to edge
    #[arg(long, value_name = "DIR", requires = "backgrounds")]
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
        let Some(data) = self.data else { return self.detector() };
        let Self {
            effort,
            pretrained,
            positive,
            group,
            threshold,
            skip_unreadable,
            seed,
            places,
            format,
            ..
        } = self;
        let (source, name) = (Source::open(&data)?, run_name(&data));
        let options = places.options();
        let asked = ClassifierOptions {
            name: name.clone(),
            seed: seed.into(),
            effort,
            positive,
            group,
            threshold,
            skip_unreadable,
            memory: Some(options.memory.unwrap_or_else(ocellus_pipeline::default_budget)),
            pretrained,
        };
        let (results, out) = run(ocellus_recipes::classifier(&source, &asked)?, &name, options)?;

        let mut closing = invitation(&out, "predict");
        if asked.pretrained.is_none() && is_poor(&results) && holds_photos(&source) {
            closing += "These look like photos: with --pretrained, the result is likely to be far better.\n";
        }
        format.print_results(&results, &out, &closing)
    }

    fn detector(self) -> Result<()> {
        let Objects { boxes, crops, backgrounds, label } = self.objects;
        let name = boxes.iter().chain(&crops).map(|path| run_name(path)).collect();
        let asked = DetectorOptions {
            name,
            seed: self.seed.into(),
            effort: self.effort,
            boxes,
            crops,
            backgrounds,
            label,
        };
        let (results, out) = run(ocellus_recipes::detector(&asked)?, &asked.name, self.places.options())?;
        self.format.print_results(&results, &out, &invitation(&out, "detect"))
    }
}

/// Where the model is, and the `command` that uses it.
fn invitation(out: &Path, command: &str) -> String {
    let model = out.join("model.ocellus").display().to_string();
    let quoted = shlex::try_quote(&model).unwrap_or_default();
    format!("Model: {model}\nTry it: ocellus {command} {quoted} PICTURES\n")
}

/// Runs a pipeline's text, and saves it beside its results.
fn run(text: String, name: &str, options: Options) -> Result<(Results, PathBuf)> {
    let out = options.out.clone().unwrap_or_else(|| Path::new("runs").join(name));
    let options = Options { out: Some(out.clone()), ..options };
    let pipeline = Pipeline::parse(text.clone(), &out.join(PIPELINE_FILE), ocellus::registry(), options)?;
    Ok((pipeline.run_adding(vec![(PIPELINE_FILE.into(), text.into())])?, out))
}

/// The name of the folder or file at `path`, in letters that any file system takes.
pub fn run_name(path: &Path) -> String {
    let path = path.canonicalize().unwrap_or_else(|_| path.to_owned());
    let stem = path.file_stem().map_or("data".into(), |stem| stem.to_string_lossy());
    stem.chars()
        .take(48)
        .map(|letter| if letter.is_alphanumeric() || letter == '_' { letter } else { '-' })
        .collect()
}

fn is_poor(results: &Results) -> bool {
    let tests = results.chosen.iter().filter_map(|name| results.models[name].test.as_ref());
    tests.into_iter().any(|test| test.accuracy < POOR_ACCURACY)
}

fn holds_photos(source: &Source) -> bool {
    let shape = source.pictures().iter().find_map(|path| ocellus::data::peek(&source.read(path).ok()?).ok());
    shape.is_some_and(|shape| shape.width.min(shape.height) >= LEAST_PHOTO_SIDE)
}

/// Reads a flag's value as the pipeline file would read the same word.
fn one_of<T>(words: [&'static str; 3]) -> impl TypedValueParser<Value = T>
where
    T: DeserializeOwned + Clone + Send + Sync + 'static,
{
    PossibleValuesParser::new(words).try_map(|word| serde_json::from_value(word.into()))
}

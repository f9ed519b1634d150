//! What a user may ask of `train`.

use std::path::PathBuf;

use ocellus_dataset::Grouping;
use ocellus_metrics::Goal;
use serde::Deserialize;

/// The flags of `ocellus train`. By default no file is written.
#[derive(Clone, Debug, Default)]
pub struct TrainOptions {
    pub seed: u64,
    pub effort: Effort,
    pub positive: Option<String>,
    pub group: Grouping,
    pub threshold: Option<Goal>,
    pub skip_unreadable: bool,
    /// Whether videos give frames to a classifier or a fault finder.
    pub videos: bool,
    pub pretrained: Pretrained,
    /// For a detector, pictures without any object.
    pub backgrounds: Option<PathBuf>,
    /// The bytes that the run may use, in place of three quarters of what the machine has.
    pub memory: Option<usize>,
    /// The folder for the model, the report and the pipeline.
    pub out: Option<PathBuf>,
    /// Where intermediate results are kept for later runs.
    pub store: Option<PathBuf>,
}

/// Whether to take features from a pretrained network.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Pretrained {
    /// From the default network, wherever that is better and can be had.
    #[default]
    Auto,
    /// Nothing is downloaded.
    Never,
    /// From this one: a name on Hugging Face, or a folder.
    Network(String),
}

/// How much time to spend on accuracy.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Effort {
    Quick,
    #[default]
    Normal,
    Thorough,
}

impl Effort {
    /// One of the choices for quick, normal and thorough.
    pub(crate) fn pick<T: Copy>(self, choices: [T; 3]) -> T {
        choices[self as usize]
    }
}

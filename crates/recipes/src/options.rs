//! What a user may ask of `train`.

use ocellus_data::Grouping;
use ocellus_search::Goal;
use serde::Deserialize;

#[derive(Clone, Debug, Default)]
pub struct ClassifierOptions {
    /// The run's name.
    pub name: String,
    pub seed: u64,
    pub effort: Effort,
    pub positive: Option<String>,
    pub group: Grouping,
    pub threshold: Option<Goal>,
    pub skip_unreadable: bool,
    /// The bytes that the run may use, if there is a limit.
    pub memory: Option<usize>,
    /// The network to take features from: a name on Hugging Face, or a folder.
    pub pretrained: Option<String>,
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

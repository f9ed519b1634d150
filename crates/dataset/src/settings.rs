//! The `[data]` table of a pipeline file.

use std::path::PathBuf;

use ocellus_core::{Error, Prepare, Result};
use ocellus_picture::check_preparation;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Where the pictures are, which of them to use, and how to prepare them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct DataSettings {
    /// A folder, a zip, or a CSV of path and label.
    pub source: PathBuf,
    /// Where to get the data, shown if the source is missing.
    pub url: Option<String>,
    /// With two classes, the one that true and false positives and curves refer to. By default the rarer.
    pub positive: Option<String>,
    /// Which training pictures of each class to use. By default all.
    #[serde(default)]
    pub train: Selection,
    /// Which test pictures of each class to use. By default all.
    #[serde(default)]
    pub test: Selection,
    /// The share of each class that is held out for the test, if the source has no test split.
    #[serde(default = "a_fifth")]
    pub hold_out: f64,
    /// What folds and the held-out share keep together.
    #[serde(default)]
    pub group: Grouping,
    /// The steps that every picture goes through before features are taken.
    #[serde(default)]
    pub prepare: Vec<Prepare>,
    /// Leave out the pictures that cannot be read, and list them in the report.
    #[serde(default)]
    pub skip_unreadable: bool,
    /// Take up to 100 frames of each video too, as one group.
    #[serde(default)]
    pub videos: bool,
}

/// Part of a class's pictures, in byte order of path.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Selection {
    /// The first picture and every nth after it.
    pub every: Option<usize>,
    /// At most this many, counted after `every`.
    pub first: Option<usize>,
}

/// What stays on one side of every split.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Grouping {
    /// Pictures that any sign relates: copies, frames of one scene, names, times, a list's `group` column, and
    /// subfolders where a class has five or more.
    #[default]
    Related,
    /// The same, and every subfolder of a class, however few there are.
    Folder,
    /// Only copies of a picture, even if resized, recompressed or mirrored, and a list's `group` column.
    Duplicates,
    /// Nothing: every picture stands alone.
    None,
}

fn a_fifth() -> f64 {
    0.2
}

impl DataSettings {
    pub fn new(source: PathBuf) -> Self {
        let (url, positive, train, test, group, prepare, skip_unreadable, videos) = Default::default();
        Self {
            source,
            url,
            positive,
            train,
            test,
            hold_out: a_fifth(),
            group,
            prepare,
            skip_unreadable,
            videos,
        }
    }

    /// Refuses the values that are wrong whatever the source holds.
    pub fn check(&self) -> Result<()> {
        self.train.check().map_err(|error| error.under("train"))?;
        self.test.check().map_err(|error| error.under("test"))?;
        Error::require((0.0..1.0).contains(&self.hold_out), "hold_out", "at least 0 and below 1")?;
        check_preparation(&self.prepare).map_err(|error| error.under("prepare"))
    }
}

impl Selection {
    /// Whether the picture at this position in its class is selected.
    pub fn keeps(self, position: usize) -> bool {
        let every = self.every.unwrap_or(1);
        position.is_multiple_of(every) && self.first.is_none_or(|first| position / every < first)
    }

    fn check(self) -> Result<()> {
        Error::require(self.every != Some(0), "every", "at least 1")?;
        Error::require(self.first != Some(0), "first", "at least 1")
    }
}

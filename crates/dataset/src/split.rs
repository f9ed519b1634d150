//! A picture's class and split, as its source gives them.

use serde::Serialize;

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Entry {
    pub path: String,
    pub label: String,
    pub split: Split,
    /// The subfolder of its class that holds it; empty if there is none.
    pub folder: String,
    /// Its cell in a list's `group` column, in lower case; empty if there is none.
    pub group: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Split {
    Train,
    Validation,
    Test,
}

impl Entry {
    /// One without a class, as a picture with boxes is.
    pub fn unlabelled(path: &str, split: Split) -> Self {
        Self { folder: crate::names::parent(path).into(), ..Self::new(path, String::new(), split) }
    }

    /// One that lies in no subfolder.
    pub fn new(path: &str, label: String, split: Split) -> Self {
        Self { path: path.into(), label, split, folder: String::new(), group: String::new() }
    }
}

impl Split {
    /// The split in a name such as `Train`, `valid`, `test_set` or `val2017`.
    pub fn named(name: &str) -> Option<Self> {
        name.split(|letter: char| !letter.is_alphabetic()).find_map(|word| {
            match word.to_lowercase().as_str() {
                "train" | "training" | "trainval" | "trainset" => Some(Self::Train),
                "val" | "valid" | "validation" => Some(Self::Validation),
                "test" | "testing" | "testset" => Some(Self::Test),
                _ => None,
            }
        })
    }

    /// The split that the last such part of a path names.
    pub fn in_path(path: &str) -> Option<Self> {
        path.rsplit('/').find_map(Self::named)
    }

    /// As tables and folders call it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Train => "train",
            Self::Validation => "val",
            Self::Test => "test",
        }
    }

    /// Folds do the validating, so a validation split is trained on, unless it has to serve as the test.
    pub fn settled(self, has_test: bool) -> Self {
        match self {
            Self::Validation if has_test => Self::Train,
            Self::Validation => Self::Test,
            split => split,
        }
    }
}

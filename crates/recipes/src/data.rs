//! What there is to learn from.

use std::path::{Path, PathBuf};

use ocellus_core::{Rect, Result};
use ocellus_dataset::Source;
use ocellus_picture::Input;

/// A path converts to [`Classes`](Self::Classes).
pub enum Data {
    /// A folder or a zip with a folder of pictures per class, or a CSV of path and label.
    Classes(PathBuf),
    /// A box file, or a folder or zip with some.
    Boxes(PathBuf),
    /// Pictures that each show one object from edge to edge, and its name. They need backgrounds.
    Crops(PathBuf, Option<String>),
    /// A folder or a zip of good pictures, which may have faulty ones to test on in other folders.
    Good(PathBuf),
    /// See [`labelled`](Self::labelled).
    Labelled(Source),
    /// See [`boxed`](Self::boxed).
    Boxed(Source, Vec<Vec<(String, Rect)>>),
    /// See [`good`](Self::good).
    Unlabelled(Source),
}

impl Data {
    /// Pictures that you hold, each with its class.
    pub fn labelled(examples: impl IntoIterator<Item = (impl Input, impl Into<String>)>) -> Result<Self> {
        let (pictures, labels): (Vec<_>, _) =
            examples.into_iter().map(|(it, label)| (it, label.into())).unzip();
        Ok(Self::Labelled(Source::in_memory(pictures)?.labelled(labels)))
    }

    /// Pictures that you hold, each with the label and the box of every object in it.
    pub fn boxed(examples: impl IntoIterator<Item = (impl Input, Vec<(String, Rect)>)>) -> Result<Self> {
        let (pictures, objects): (Vec<_>, _) = examples.into_iter().unzip();
        Ok(Self::Boxed(Source::in_memory(pictures)?, objects))
    }

    /// Pictures that you hold, none of which has a fault.
    pub fn good(pictures: impl IntoIterator<Item = impl Input>) -> Result<Self> {
        Ok(Self::Unlabelled(Source::in_memory(pictures.into_iter().collect())?))
    }

    pub fn path(&self) -> &Path {
        match self {
            Self::Classes(path) | Self::Boxes(path) | Self::Crops(path, _) | Self::Good(path) => path,
            Self::Labelled(source) | Self::Boxed(source, _) | Self::Unlabelled(source) => source.path(),
        }
    }
}

impl<P: AsRef<Path>> From<P> for Data {
    fn from(path: P) -> Self {
        Self::Classes(path.as_ref().into())
    }
}

/// The name of the folder or file at `path`, in letters that any file system takes.
pub fn run_name(path: &Path) -> String {
    let path = path.canonicalize().unwrap_or_else(|_| path.to_owned());
    let stem = path.file_stem().map_or("data".into(), |stem| stem.to_string_lossy());
    let fit = |letter: char| if letter.is_alphanumeric() || letter == '_' { letter } else { '-' };
    stem.trim_suffix(".tar").chars().take(48).map(fit).collect()
}

//! The vocabulary that every Ocellus crate shares. Nothing here does I/O or knows any one family.

mod component;
mod dataset;
mod dense;
mod digest;
mod error;
mod explanation;
mod extractor;
mod family;
pub mod graph;
mod groups;
mod interrupt;
mod outline;
mod params;
mod part;
mod picture;
mod prepare;
pub mod random;
mod registry;
pub mod results;
mod scores;
mod transform;

pub use component::Component;
pub use dataset::{Annotation, ClassId, Dataset, Detection, Rect, Sample, Skipped};
pub use dense::{Dense, Hit, Windows};
pub use digest::Digest;
pub use error::{
    At, DataError, Error, ErrorKind, FileError, LearningError, NetworkError, PictureError, Result,
    SettingError,
};
pub use explanation::{Explanation, Tile};
pub use extractor::{Extractor, ExtractorKind, Plane};
pub use family::{Family, Fold, Model, ProblemSize, Shared, Sink, Training};
pub use graph::{Graph, Value};
pub use groups::{GroupReason, GroupSummary, Sign};
pub use interrupt::{Interrupt, Interrupted, check_interrupt};
pub use outline::{GREEN, RED, outline};
pub use params::{Params, parse_value};
pub use part::Part;
pub use picture::{Picture, Pixels, Shape};
pub use prepare::Prepare;
pub use random::{Generator, generator};
pub use registry::Registry;
pub use results::*;
pub use scores::{Scores, most_probable, probabilities, scores_from_margins};
pub use transform::{Transform, TransformKind};

/// Part of every key of a cache, so that a release never takes another's results for its own.
pub const RELEASE: &str = env!("CARGO_PKG_VERSION");

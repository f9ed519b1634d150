//! The vocabulary that every Ocellus crate shares. Nothing here does I/O or knows any one family.

mod dataset;
mod dense;
mod digest;
mod error;
mod explanation;
mod extractor;
mod family;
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

pub use dataset::{Annotation, ClassId, Dataset, Rect, Sample, Skipped};
pub use dense::{Dense, Hit, Windows};
pub use digest::Digest;
pub use error::{At, Error, Result};
pub use explanation::{Explanation, Tile};
pub use extractor::{Extractor, ExtractorKind, Plane};
pub use family::{Family, Fold, Model, ProblemSize, Shared, Sink, Training};
pub use outline::outline;
pub use params::{Params, nearest, parse_value};
pub use part::Part;
pub use picture::{Picture, Pixels, Shape};
pub use prepare::Prepare;
pub use registry::{Component, Registry};
pub use scores::{Scores, most_probable, probabilities, scores_from_margins};
pub use transform::{Transform, TransformKind};

//! The pipeline file: its syntax, its settings and what they mean.

mod detector;
mod feature_set;
mod model;
mod schema;
mod settings;
mod text;

pub use detector::{DetectorSettings, StageSettings};
pub use feature_set::{Extraction, FeatureSet, Head, Variant, variants};
pub use model::{Design, ModelPlan};
pub use schema::schema;
pub use settings::{ClassWeight, PipelineFile};
pub use text::Text;

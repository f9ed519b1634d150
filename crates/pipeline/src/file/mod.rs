//! The pipeline file: its settings, its schema, and its text.

mod schema;
mod settings;
mod text;
mod write;

pub use self::schema::schema;
pub use self::settings::PipelineFile;
pub use self::text::Text;

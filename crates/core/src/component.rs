//! What families, extractors and transforms have in common.

use schemars::Schema;

use crate::{Digest, Params, Result};

/// Anything that a registry holds: it has a name and settings.
pub trait Component: Send + Sync {
    /// The name in pipeline files and in the parts of model files.
    fn name(&self) -> &'static str;

    /// Raised whenever the same settings would give another result, so that the store forgets the old.
    fn version(&self) -> u32 {
        1
    }

    /// The JSON Schema of the settings.
    fn schema(&self) -> Schema;

    /// Refuses unknown or senseless settings, before any work starts.
    fn check(&self, settings: &Params) -> Result<()>;

    /// The setting that a bare value stands for, as the range does in `{ min_max = [-1, 1] }`.
    fn main_setting(&self) -> Option<&'static str> {
        None
    }

    /// The hash of whatever shapes the result besides the settings, such as weights or a script.
    fn inputs(&self, _settings: &Params) -> Result<Option<Digest>> {
        Ok(None)
    }
}

//! What every kind of learning has in common.

use ocellus_artifact::ModelFile;
use ocellus_core::Result;
use serde::{Deserialize, Serialize};

use crate::assessment::Assessment;

/// One thing to learn from one data set, such as its classes or its boxes.
pub trait Task {
    /// Makes every choice on held-out training samples, and fits the model. It never looks at the test split.
    fn fit(&self) -> Result<Fitted>;

    /// Judges the model, as it is loaded from its file, on samples that it has not seen.
    fn assess(&self, fitted: Fitted) -> Result<Assessment>;
}

#[derive(Serialize, Deserialize)]
pub struct Fitted {
    pub file: ModelFile,
    /// What the held-out samples showed, if the fit itself measured that.
    pub validation: Option<Assessment>,
}
ocellus_artifact::artifact!(Fitted, "fit");

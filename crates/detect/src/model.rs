//! The seam between a way of finding objects and everything that uses one.

use std::ops::RangeInclusive;

use ocellus_artifact::Cache;
use ocellus_core::{Detection, Graph, Params, Part, Picture, Result, SettingError, Value};

/// A fitted detector of any kind: plain data that finds objects.
pub trait DetectorModel: Send + Sync {
    fn labels(&self) -> Vec<&str>;

    /// The values that become black and white in a file of more than eight bits, if the model has them.
    fn range(&self) -> Option<[f64; 2]>;

    /// Refuses sizes that cannot be searched.
    fn check(&self, sought: Sought) -> Result<()>;

    /// Every object of the sizes `sought` that survives suppression, whatever its score, in any order.
    /// Work that a detector trained on more pictures would repeat may be left in the `cache`.
    fn find(&self, picture: Picture, sought: Sought, cache: Option<&dyn Cache>) -> Result<Vec<Detection>>;

    fn save(&self) -> Part;

    /// What `ocellus inspect` shows beside the labels.
    fn facts(&self) -> Params;

    /// [`find`](Self::find) as nodes of a graph, on [`Graph::picture`].
    fn export<'g>(&self, _picture: Value<'g>) -> Result<ExportedBoxes<'g>> {
        Err(Graph::refusal("cascade"))
    }
}

/// A row for each object, the surest first.
pub struct ExportedBoxes<'g> {
    /// x, y, width and height.
    pub boxes: Value<'g>,
    pub scores: Value<'g>,
    /// Indices into [`DetectorModel::labels`].
    pub labels: Value<'g>,
}

/// What to look for. A size is the side of the square that has a box's area, in pixels.
#[derive(Clone, Copy, Debug)]
pub struct Sought {
    /// The least score, from 0 to 1. Scores are scaled so that the threshold chosen in training is 0.5.
    pub threshold: f32,
    /// Without one, a size that suits the objects that were trained on.
    pub min_size: Option<f32>,
    pub max_size: Option<f32>,
}

impl Default for Sought {
    fn default() -> Self {
        Self { threshold: Detection::THRESHOLD, min_size: None, max_size: None }
    }
}

impl Sought {
    /// Every box that survives suppression, as curves need.
    pub const ALL: Self = Self { threshold: 0.0, min_size: None, max_size: None };

    pub fn sizes(self) -> RangeInclusive<f32> {
        self.min_size.unwrap_or(0.0)..=self.max_size.unwrap_or(f32::INFINITY)
    }

    /// Refuses a smallest size above the largest.
    pub fn check_order(self, label: &str) -> Result<()> {
        let (from, to) = self.sizes().into_inner();
        (from <= to)
            .ok_or_else(|| SettingError::BadSizes { label: label.into(), from, to, least: 1.0 }.into())
    }
}

/// From the lead over the threshold to a score in 0…1. The curve has long tails, so that rounding makes no ties.
pub fn scaled_score(lead: f32) -> f32 {
    0.5 + 0.5 * lead / lead.hypot(1.0)
}

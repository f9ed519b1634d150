//! The seam for steps that are fitted to rows, such as scalers and PCA.

use ndarray::{Array2, ArrayView2};

use crate::{Component, Graph, Params, Part, Result, Value};

/// A later step of a feature set. It is fitted inside each fold.
pub trait TransformKind: Component {
    fn fit(&self, settings: &Params, rows: ArrayView2<f32>, seed: u64) -> Result<Box<dyn Transform>>;

    /// Reads back what [`Transform::save`] wrote, in this or any earlier release.
    fn load(&self, part: &Part) -> Result<Box<dyn Transform>>;
}

pub trait Transform: Send + Sync {
    /// Takes and gives rows in standard layout, and works in place where it can.
    fn apply(&self, rows: Array2<f32>) -> Array2<f32>;

    fn save(&self) -> Part;

    /// [`apply`](Self::apply) as nodes of a graph.
    fn export<'g>(&self, _rows: Value<'g>) -> Result<Value<'g>> {
        Err(Graph::refusal(self.save().name))
    }

    /// Whether each column still stands for the feature that it stood for before.
    fn keeps_columns(&self) -> bool;
}

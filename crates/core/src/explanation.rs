//! How families and extractors explain themselves, in terms that a report draws without knowing them.

use serde::{Deserialize, Serialize};

use crate::Shape;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Explanation {
    /// One value per feature, such as weights or importances. With several maps, there is one per class.
    FeatureMaps { title: String, maps: Vec<Vec<f32>> },
    /// Training rows that the model rests on, by position, the weightiest first.
    Rows { title: String, rows: Vec<u32> },
    /// A quantity that a fit should drive down steadily, by step.
    Descent { title: String, values: Vec<f64> },
    /// Small pictures of values, such as filters and their responses.
    Tiles { title: String, tiles: Vec<Tile> },
    /// A count or a measure of the model, such as its number of non-zero weights.
    Fact { name: String, value: f64 },
}

/// Values of any range, laid out like a picture with one channel or three.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Tile {
    pub caption: String,
    pub shape: Shape,
    pub values: Vec<f32>,
}

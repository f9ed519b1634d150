//! The seam between pictures and rows.

use std::any::Any;

use ndarray::Array2;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::{Component, Dense, Explanation, Graph, Params, Part, Picture, Prepare, Result, Shape, Value};

/// A way to describe pictures: the first step of a feature set.
pub trait ExtractorKind: Component {
    /// An extractor for prepared pictures of one shape. `training` holds a fold's training pictures if
    /// the kind [`learns`](Self::learns), and is empty otherwise.
    fn build(
        &self,
        settings: &Params,
        shape: Shape,
        training: &[&Picture],
        seed: u64,
    ) -> Result<Box<dyn Extractor>>;

    /// Reads back what [`Extractor::save`] wrote, in this or any earlier release.
    fn load(&self, part: &Part) -> Result<Box<dyn Extractor>>;

    /// Whether the extractor is fitted to pictures, and so has to be built anew in each fold.
    fn learns(&self) -> bool {
        false
    }

    /// Whether computing a row takes less time than reading it from the store.
    fn is_cheap(&self) -> bool {
        false
    }

    /// The pretrained network that these settings name, as a part, for a detector to stand on.
    fn network(&self, _settings: &Params) -> Result<Option<Part>> {
        Ok(None)
    }

    /// The preparation that this extractor calls for, used unless the feature set names its own.
    fn preparation(&self, _settings: &Params) -> Result<Option<Vec<Prepare>>> {
        Ok(None)
    }
}

/// Turns prepared pictures of one shape into rows of finite values.
pub trait Extractor: Any + Send + Sync {
    /// The length of a row.
    fn features(&self) -> usize;

    /// Writes one picture's row into `row`, which holds zeros.
    fn extract(&self, picture: &Picture, row: &mut [f32]) -> Result<()>;

    /// One row per picture. A row does not depend on the other pictures.
    fn extract_all(&self, pictures: &[&Picture]) -> Result<Array2<f32>> {
        let mut values = vec![0.0; pictures.len() * self.features()];
        let rows = values.par_chunks_mut(self.features());
        rows.zip(pictures)
            .inspect(|_| crate::check_interrupt())
            .try_for_each(|(row, picture)| self.extract(picture, row))?;
        Ok(Array2::from_shape_vec((pictures.len(), self.features()), values).expect("sized above"))
    }

    fn save(&self) -> Part;

    /// The same as nodes of a graph: the rows of a batch that is laid out like [`Graph::picture`].
    fn export<'g>(&self, _pictures: Value<'g>) -> Result<Value<'g>> {
        Err(Graph::refusal(self.save().name))
    }

    /// The same features over a whole picture, if windows can share them.
    fn dense(&self) -> Option<&dyn Dense> {
        None
    }

    /// How a row reads as pictures, one after another, if it does.
    fn planes(&self) -> Vec<Plane> {
        Vec::new()
    }

    /// Shows how the extractor sees one picture.
    fn explain(&self, _picture: &Picture) -> Vec<Explanation> {
        Vec::new()
    }
}

/// A run of features that is laid out like a picture. Its channels may be any in number.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Plane {
    pub name: String,
    pub shape: Shape,
}

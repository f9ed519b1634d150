//! The transforms, and what makes each of them a [`ocellus_core::Transform`].

mod columns;
mod first;
mod norms;
mod pca;
mod scalers;

use ndarray::{Array2, ArrayView2};
use ocellus_artifact::{pack, unpack_any};
use ocellus_core::{LearningError, Params, Part, Result, Transform, TransformKind, Value};
use rayon::prelude::*;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::step::{Kind, Step};

pub use self::first::First;
pub use self::norms::{SquareRoot, UnitLength};
pub use self::pca::Pca;
pub use self::scalers::{Balance, MinMax, Standardize};

/// A step that is fitted to at least one row, and then maps each row by itself.
pub trait Reshape: Step + Serialize + DeserializeOwned {
    const KEEPS_COLUMNS: bool = true;

    fn fit(settings: Self::Settings, rows: ArrayView2<f32>, seed: u64) -> Result<Self>;

    fn apply(&self, rows: Array2<f32>) -> Array2<f32>;

    fn export<'g>(&self, rows: Value<'g>) -> Value<'g>;
}

impl<R: Reshape> TransformKind for Kind<R> {
    fn fit(&self, settings: &Params, rows: ArrayView2<f32>, seed: u64) -> Result<Box<dyn Transform>> {
        (!rows.is_empty()).ok_or(LearningError::NothingToLearn { step: R::NAME })?;
        Ok(Box::new(Fitted(R::fit(R::settings(settings)?, rows.as_standard_layout().view(), seed)?)))
    }

    fn load(&self, part: &Part) -> Result<Box<dyn Transform>> {
        Ok(Box::new(Fitted(unpack_any::<R>(part, R::MIGRATIONS)?)))
    }
}

struct Fitted<R>(R);

impl<R: Reshape> Transform for Fitted<R> {
    fn apply(&self, rows: Array2<f32>) -> Array2<f32> {
        self.0.apply(rows)
    }

    fn save(&self) -> Part {
        pack(R::NAME, R::MIGRATIONS.len() as u32 + 1, &self.0)
    }

    fn export<'g>(&self, rows: Value<'g>) -> Result<Value<'g>> {
        Ok(self.0.export(rows))
    }

    fn keeps_columns(&self) -> bool {
        R::KEEPS_COLUMNS
    }
}

/// Changes each row in place, on all threads.
fn change_rows(mut rows: Array2<f32>, change: impl Fn(&mut [f32]) + Send + Sync) -> Array2<f32> {
    const VALUES_PER_TASK: usize = 1 << 16;
    let width = rows.ncols().max(1);
    let values = rows.as_slice_mut().expect("rows have standard layout");
    values.par_chunks_mut(width).with_min_len(VALUES_PER_TASK.div_ceil(width)).for_each(change);
    rows
}

//! The shared computation of `ocellus.sklearn`'s searches.

use numpy::{IntoPyArray, PyReadonlyArray2};
use ocellus::core::{Fold, Params};
use ocellus::train::{RowSearch, search_rows};
use pyo3::prelude::*;

use crate::error::{exception, from_json};
use crate::estimator::{Examples, families};
use crate::workers;

/// A `Sweep` of `sklearn/_sweeps.py`.
#[derive(FromPyObject)]
pub struct Sweep<'py> {
    family: String,
    settings: String,
    examples: Examples<'py>,
    held_out: PyReadonlyArray2<'py, f32>,
}

/// Calls the watcher's `take` with each group's scores as they come. A sweep that fails gives no more of them: its
/// candidates are then fitted one by one, which shows the one at fault.
#[pyfunction]
pub fn search(sweeps: Vec<Sweep>, watcher: &Bound<PyAny>) -> PyResult<()> {
    let families = families();
    let candidates: Vec<Vec<Params>> =
        sweeps.iter().map(|it| from_json(&it.settings)).collect::<PyResult<_>>()?;
    let searches = sweeps.iter().zip(&candidates).map(|(sweep, candidates)| {
        let fold = Fold { train: sweep.examples.training()?, held_out: sweep.held_out.as_array() };
        Ok(RowSearch { family: families.family(&sweep.family).map_err(exception)?, candidates, fold })
    });
    let searches = searches.collect::<PyResult<Vec<_>>>()?;
    workers::run_with_messages(watcher, |messages| {
        search_rows(&searches, |sweep, group, scores| {
            let group = group.to_vec();
            messages.send(move |watcher| {
                let scores: Vec<_> = scores.into_iter().map(|it| it.into_pyarray(watcher.py())).collect();
                watcher.call_method1("take", (sweep, group, scores)).map(drop)
            });
        });
        Ok(())
    })
}

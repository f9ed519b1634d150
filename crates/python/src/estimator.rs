//! One fit of a family on rows, for `ocellus.sklearn`.

use std::any::Any;
use std::sync::{Arc, LazyLock};

use numpy::{IntoPyArray, PyArray2, PyReadonlyArray1, PyReadonlyArray2};
use ocellus::artifact::{ModelFile, from_bytes, to_bytes};
use ocellus::core::{ClassId, Component, Explanation, Family, Model, Params, SettingError, Training};
use ocellus::svm::Pairwise;
use ocellus::train::{check_training, default_budget};
use ocellus::{Registry, Result};
use ocellus_logistic::Logistic;
use ocellus_tree::TreeModel;
use pyo3::prelude::*;

use crate::error::{exception, from_json};
use crate::workers;

/// An `Examples` of `sklearn/_base.py`.
#[derive(FromPyObject)]
pub struct Examples<'py> {
    rows: PyReadonlyArray2<'py, f32>,
    #[pyo3(from_py_with = class_ids)]
    labels: Vec<ClassId>,
    weights: PyReadonlyArray1<'py, f32>,
    classes: usize,
    seed: u64,
    memory: Option<usize>,
}

fn class_ids(labels: &Bound<PyAny>) -> PyResult<Vec<ClassId>> {
    Ok(labels.extract::<PyReadonlyArray1<u32>>()?.as_array().iter().copied().map(ClassId).collect())
}

impl Examples<'_> {
    pub fn training(&self) -> PyResult<Training<'_>> {
        // Asking the system takes longer than a small fit.
        static BUDGET: LazyLock<usize> = LazyLock::new(default_budget);
        let Self { rows, labels, weights, classes, seed, memory } = self;
        let (rows, weights, memory) = (rows.as_array(), weights.as_slice()?, memory.unwrap_or(*BUDGET));
        Ok(Training { rows, labels, weights, classes: *classes, seed: *seed, memory })
    }
}

/// The families as scikit-learn has them: its SVM votes by the margins of pairs.
pub fn families() -> Registry {
    ocellus::runtime::registry().with_family(Pairwise::default())
}

/// What a solver tells beside its model.
#[derive(Default, IntoPyObject)]
pub struct Solution {
    steps: Vec<usize>,
    /// For each class of an SVM, each support vector's row and factors.
    support: Vec<Vec<(usize, Vec<f32>)>>,
    biases: Vec<f32>,
}

#[pyfunction]
pub fn fit(
    family: &str,
    settings: &str,
    examples: Examples,
    watcher: &Bound<PyAny>,
) -> PyResult<(Fitted, Solution)> {
    let (params, train): (Params, _) = (from_json(settings)?, examples.training()?);
    let (model, solution) = workers::run(watcher, || solve(family, &params, &train))?;
    Ok((Fitted(model.into()), solution))
}

fn solve(family: &str, params: &Params, train: &Training) -> Result<(Box<dyn Model>, Solution)> {
    check_training(train)?;
    let svm = Pairwise::default();
    if family == svm.name() {
        let (model, dual) = svm.solve(params, train)?;
        let support =
            dual.terms.into_iter().map(|terms| terms.into_iter().map(|it| (it.row, it.beta)).collect());
        Ok((model, Solution { steps: dual.steps, support: support.collect(), biases: dual.biases }))
    } else if family == Logistic.name() {
        let (model, steps) = Logistic.solve(params, train)?;
        Ok((model, Solution { steps: vec![steps], ..Solution::default() }))
    } else {
        Ok((Family::fit(families().family(family)?, params, train)?, Solution::default()))
    }
}

#[pyclass(frozen, module = "ocellus._native")]
pub struct Fitted(Arc<dyn Model>);

#[pymethods]
impl Fitted {
    #[staticmethod]
    fn from_bytes(bytes: &[u8], watcher: &Bound<PyAny>) -> PyResult<Self> {
        workers::run(watcher, || {
            let ModelFile { root, .. } = from_bytes(bytes)?;
            Ok(Self(families().family(&root.name)?.load(&root)?.into()))
        })
    }

    fn to_bytes(&self, watcher: &Bound<PyAny>) -> PyResult<Vec<u8>> {
        workers::run(watcher, || Ok(to_bytes(&ModelFile::new(self.0.save(), Params::default(), &[]))))
    }

    fn scores<'py>(
        &self,
        rows: PyReadonlyArray2<'py, f32>,
        watcher: &Bound<PyAny>,
    ) -> PyResult<Bound<'py, PyArray2<f32>>> {
        let (py, rows) = (rows.py(), rows.as_array());
        Ok(workers::run(watcher, || self.0.scores(rows.as_standard_layout().view()))?.into_pyarray(py))
    }

    fn feature_maps(&self) -> Vec<Vec<f32>> {
        let maps = |explanation| {
            if let Explanation::FeatureMaps { maps, .. } = explanation { maps } else { Vec::new() }
        };
        self.0.explain().into_iter().flat_map(maps).collect()
    }

    fn trees(&self) -> usize {
        self.as_trees().map_or(0, |model| model.ensemble.members.len())
    }

    fn with_trees(&self, first: usize, end: usize) -> PyResult<Self> {
        let model = self.as_trees().and_then(|model| model.with_trees(first..end));
        let unknown = || exception(SettingError::Expected { wanted: "a range of the model's trees" }.into());
        Ok(Self(Arc::new(model.ok_or_else(unknown)?)))
    }
}

impl Fitted {
    fn as_trees(&self) -> Option<&TreeModel> {
        (&*self.0 as &dyn Any).downcast_ref()
    }
}

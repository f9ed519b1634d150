//! A classifier's answer. It is a class of the extension, since making a Python object would take as long as a small
//! model does.

use std::sync::Arc;

use pyo3::prelude::*;
use pyo3::types::{IntoPyDict, PyDict, PyString};

/// What a classifier says of one picture.
#[pyclass(frozen, eq, module = "ocellus")]
#[derive(PartialEq)]
pub struct Prediction {
    /// The class that the model chose.
    #[pyo3(get)]
    label: String,
    /// The probability of `label`.
    #[pyo3(get)]
    score: f64,
    /// Falls from 1 as the picture is less like the training pictures.
    #[pyo3(get)]
    familiarity: f64,
    classes: Arc<[String]>,
    probabilities: Vec<f64>,
}

impl Prediction {
    pub fn of(prediction: ocellus::Prediction, classes: &Arc<[String]>) -> Self {
        let ocellus::Prediction { label, score, probabilities, familiarity } = prediction;
        Self { label, score, familiarity, classes: classes.clone(), probabilities }
    }
}

#[pymethods]
impl Prediction {
    #[new]
    fn new(label: String, score: f64, probabilities: &Bound<PyDict>, familiarity: f64) -> PyResult<Self> {
        let classes: Vec<String> = probabilities.keys().extract()?;
        Ok(Self {
            label,
            score,
            familiarity,
            classes: classes.into(),
            probabilities: probabilities.values().extract()?,
        })
    }

    /// Each class's probability.
    #[getter]
    fn probabilities<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        self.classes.iter().zip(&self.probabilities).into_py_dict(py)
    }

    fn __getnewargs__<'py>(&self, py: Python<'py>) -> PyResult<(&str, f64, Bound<'py, PyDict>, f64)> {
        Ok((&self.label, self.score, self.probabilities(py)?, self.familiarity))
    }

    fn __repr__(&self, py: Python) -> PyResult<String> {
        Ok(format!("Prediction(label={}, score={:.4})", PyString::new(py, &self.label).repr()?, self.score))
    }
}

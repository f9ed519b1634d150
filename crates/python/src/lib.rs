//! `ocellus._native`: Python's values to Ocellus's, and back. `python/ocellus/_native.pyi` describes it, and the
//! package around it is what users call.

mod error;
mod estimator;
mod learn;
mod model;
mod pictures;
mod prediction;
mod search;
mod workers;

#[pyo3::pymodule]
mod _native {
    use std::ffi::OsString;
    use std::path::PathBuf;

    use pyo3::prelude::*;

    #[pymodule_export]
    use crate::{
        estimator::{Fitted, fit},
        learn::{evaluate, train},
        model::{Model, Network},
        pictures::Folder,
        prediction::Prediction,
        search::search,
    };

    #[pymodule_export]
    const VERSION: &str = ocellus::core::RELEASE;
    #[pymodule_export]
    const DEFAULT_NETWORK: &str = ocellus::DEFAULT_NETWORK;

    #[pyfunction]
    fn command(py: Python, program: PathBuf, arguments: Vec<OsString>) -> u8 {
        py.detach(|| ocellus::cli::run(Some(program), arguments))
    }
}

//! Errors as Python's exceptions.

use std::io;

use ocellus::core::{FileError, LearningError, NetworkError, SettingError, parse_value};
use ocellus::{Error, ErrorKind};
use pyo3::exceptions::{PyMemoryError, PyOSError, PyTypeError, PyValueError};
use pyo3::prelude::*;
use serde::de::DeserializeOwned;

pub fn exception(error: Error) -> PyErr {
    let message = match error.setting.last() {
        Some(key) if !error.cause.contains(&format!("`{key}`")) => format!("`{key}`: {error}"),
        _ => error.to_string(),
    };
    let io = |kind| io::Error::new(kind, message.clone()).into();
    match *error.kind {
        ErrorKind::Io(kind) => io(kind),
        ErrorKind::Setting(SettingError::Missing { .. })
        | ErrorKind::Network(NetworkError::MissingFile { .. }) => io(io::ErrorKind::NotFound),
        ErrorKind::File(FileError::Exists { .. }) => io(io::ErrorKind::AlreadyExists),
        ErrorKind::File(FileError::CannotWrite { .. })
        | ErrorKind::Network(NetworkError::Download { .. }) => PyOSError::new_err(message),
        ErrorKind::File(FileError::OtherModel { .. }) => PyTypeError::new_err(message),
        ErrorKind::Learning(
            LearningError::RowsExceedMemory { .. }
            | LearningError::PicturesExceedMemory { .. }
            | LearningError::WindowsExceedMemory { .. },
        ) => PyMemoryError::new_err(message),
        _ => PyValueError::new_err(message),
    }
}

/// Settings cross as JSON, so that a fault in one is worded as it is in a pipeline file.
pub fn from_json<T: DeserializeOwned>(text: &str) -> PyResult<T> {
    let value = serde_json::from_str(text).map_err(Error::new);
    value.and_then(|value| parse_value(&value)).map_err(exception)
}

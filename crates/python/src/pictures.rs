//! Pictures as Python holds them. `_pictures.py` has brought each into one of a few forms.

use std::path::{Path, PathBuf};

use numpy::ndarray::{ArrayView3, ArrayViewD, Axis};
use numpy::{
    PyArray3, PyArray4, PyArrayDyn, PyArrayMethods, PyReadonlyArray4, PyReadonlyArrayDyn,
    PyUntypedArrayMethods,
};
use ocellus::core::{At, DataError, Picture, Prepare, SettingError, check_interrupt};
use ocellus::data::{Source, checked_shape, load, prepare};
use ocellus::image::{DynamicImage, ImageBuffer};
use ocellus::{Error, Input, Result};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use pyo3::types::{PyBytes, PyList};

use crate::error::exception;
use crate::workers;

/// An array up to this size is copied, which is quicker than having NumPy's bindings track a borrow.
const COPIED_BYTES: usize = 16 << 10;

/// A batch, held for as long as the work on it lasts.
pub enum Pictures<'py> {
    List(Vec<Held<'py>>),
    Stack(PyReadonlyArray4<'py, u8>),
    Folder(Bound<'py, Folder>),
}

pub enum Held<'py> {
    Path(PathBuf),
    File(PyBackedBytes),
    Copied(Picture),
    Borrowed(PyReadonlyArrayDyn<'py, u8>),
    Deep(DynamicImage),
}

/// A picture that other threads can read.
pub enum Given<'a> {
    Path(&'a Path),
    File(&'a [u8]),
    Listed(&'a Source, &'a str),
    Picture(&'a Picture),
    /// By row, column and channel.
    Array(ArrayView3<'a, u8>),
    Deep(&'a DynamicImage),
}

/// The pictures of a folder, an archive or a list.
#[pyclass(frozen, module = "ocellus._native")]
pub struct Folder(Source);

#[pymethods]
impl Folder {
    #[new]
    fn new(path: PathBuf, watcher: &Bound<PyAny>) -> PyResult<Self> {
        workers::run(watcher, || {
            let source = Source::open(&path)?;
            (!source.pictures().is_empty())
                .ok_or_else(|| DataError::NoReadablePictures.at(path.display()))?;
            Ok(Self(source))
        })
    }

    #[staticmethod]
    fn opens(path: PathBuf) -> bool {
        Source::is_collection(&path)
    }

    fn paths(&self) -> Vec<String> {
        self.0.pictures().iter().map(|file| self.0.locate(file)).collect()
    }
}

impl<'py> Pictures<'py> {
    pub fn new(batch: &Bound<'py, PyAny>) -> PyResult<Self> {
        if let Ok(folder) = batch.cast::<Folder>() {
            return Ok(Self::Folder(folder.clone()));
        }
        if let Ok(stack) = batch.cast::<PyArray4<u8>>() {
            return Ok(Self::Stack(stack.try_readonly()?));
        }
        batch.cast::<PyList>()?.iter().map(|it| Held::new(&it)).collect::<PyResult<_>>().map(Self::List)
    }

    pub fn given(&self) -> Vec<Given<'_>> {
        match self {
            Self::List(pictures) => pictures.iter().map(Held::given).collect(),
            Self::Stack(stack) => stack.as_array().into_outer_iter().map(Given::Array).collect(),
            Self::Folder(folder) => {
                let source = &folder.get().0;
                source.pictures().iter().map(|file| Given::Listed(source, file)).collect()
            }
        }
    }
}

impl<'py> Held<'py> {
    fn new(picture: &Bound<'py, PyAny>) -> PyResult<Self> {
        if let Ok(array) = picture.cast::<PyArrayDyn<u8>>() {
            return Self::of_bytes(array);
        }
        if let Ok(array) = picture.cast::<PyArray3<u16>>() {
            return deep(array.try_readonly()?.as_array()).map(Self::Deep).map_err(exception);
        }
        match picture.cast::<PyBytes>() {
            Ok(bytes) => Ok(Self::File(bytes.clone().into())),
            Err(_) => picture.extract().map(Self::Path),
        }
    }

    pub fn of_bytes(array: &Bound<'py, PyArrayDyn<u8>>) -> PyResult<Self> {
        let (height, width, channels) = match *array.shape() {
            [height, width] => (height, width, 1),
            [height, width, channels] => (height, width, channels),
            _ => return Err(exception(misshapen())),
        };
        if matches!(channels, 1 | 3) && array.len() <= COPIED_BYTES && array.is_c_contiguous() {
            let shape = checked_shape(width, height, channels == 3).map_err(exception)?;
            return Ok(Self::Copied(Picture::from_bytes(shape, array.to_vec()?)));
        }
        Ok(Self::Borrowed(array.try_readonly()?))
    }

    pub fn given(&self) -> Given<'_> {
        match self {
            Self::Path(path) => Given::Path(path),
            Self::File(bytes) => Given::File(bytes),
            Self::Copied(picture) => Given::Picture(picture),
            Self::Borrowed(array) => Given::Array(with_channels(array.as_array())),
            Self::Deep(image) => Given::Deep(image),
        }
    }
}

impl Given<'_> {
    /// Names the picture in its error: by its position in a batch, unless it has a path.
    pub fn locate<T>(&self, position: usize, outcome: Result<T>) -> Result<T> {
        outcome.map_err(|error| {
            let name = match self {
                Self::Path(path) => path.display().to_string(),
                Self::Listed(source, file) => source.locate(file),
                _ => format!("picture {position}"),
            };
            if error.cause.starts_with(&name) { error } else { error.at(name) }
        })
    }
}

impl Input for Given<'_> {
    fn load(&self, steps: &[Prepare]) -> Result<Picture> {
        check_interrupt();
        match self {
            Self::Path(path) => path.load(steps),
            Self::File(bytes) => load(bytes, steps),
            Self::Listed(source, file) => load(&source.read(file)?, steps).at(source.locate(file)),
            Self::Picture(picture) => picture.load(steps),
            Self::Array(array) => Ok(prepare(picture(array.view())?, steps)),
            Self::Deep(image) => image.load(steps),
        }
    }

    fn to_file(&self) -> Result<Vec<u8>> {
        check_interrupt();
        match self {
            Self::Path(path) => path.to_file(),
            Self::File(bytes) => bytes.to_file(),
            Self::Listed(source, file) => source.read(file).at(source.locate(file)),
            Self::Picture(picture) => picture.to_file(),
            Self::Array(array) => picture(array.view())?.to_file(),
            Self::Deep(image) => image.to_file(),
        }
    }
}

fn with_channels(array: ArrayViewD<u8>) -> ArrayView3<u8> {
    let array = if array.ndim() == 2 { array.insert_axis(Axis(2)) } else { array };
    array.into_dimensionality().expect("only arrays of two or three axes are held")
}

fn picture(array: ArrayView3<u8>) -> Result<Picture> {
    let (height, width, channels) = array.dim();
    let shape = checked_shape(width, height, channels > 2)?;
    let (width, height, bytes) = (width as u32, height as u32, values(array));
    let image = match channels {
        1 | 3 => return Ok(Picture::from_bytes(shape, bytes)),
        2 => ImageBuffer::from_raw(width, height, bytes).map(DynamicImage::ImageLumaA8),
        4 => ImageBuffer::from_raw(width, height, bytes).map(DynamicImage::ImageRgba8),
        _ => None,
    };
    Ok(ocellus::data::from_image(&image.ok_or_else(misshapen)?))
}

fn deep(array: ArrayView3<u16>) -> Result<DynamicImage> {
    let (height, width, channels) = array.dim();
    checked_shape(width, height, channels > 2)?;
    let (width, height, values) = (width as u32, height as u32, values(array));
    let image = match channels {
        1 => ImageBuffer::from_raw(width, height, values).map(DynamicImage::ImageLuma16),
        2 => ImageBuffer::from_raw(width, height, values).map(DynamicImage::ImageLumaA16),
        3 => ImageBuffer::from_raw(width, height, values).map(DynamicImage::ImageRgb16),
        4 => ImageBuffer::from_raw(width, height, values).map(DynamicImage::ImageRgba16),
        _ => None,
    };
    image.ok_or_else(misshapen)
}

fn values<T: Copy>(array: ArrayView3<T>) -> Vec<T> {
    array.to_slice().map_or_else(|| array.iter().copied().collect(), <[T]>::to_vec)
}

fn misshapen() -> Error {
    SettingError::Expected { wanted: "an array of height x width, or of height x width x 1 to 4 channels" }
        .into()
}

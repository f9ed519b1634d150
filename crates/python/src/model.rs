//! A model, and a pretrained network, at work on pictures.

use std::path::PathBuf;
use std::sync::Arc;

use numpy::ndarray::Array2;
use numpy::{IntoPyArray, PyArray2, PyArrayDyn, PyUntypedArrayMethods};
use ocellus::artifact::{from_bytes, to_bytes};
use ocellus::core::Rect;
use ocellus::train::progress::bar;
use ocellus::{AnomalyMap, Classifier, Detection, Input, Inspection, Predictor, Result, Sought};
use ocellus_classifier::Chain;
use pyo3::prelude::*;
use rayon::prelude::*;

use crate::error::exception;
use crate::pictures::{Given, Held, Pictures};
use crate::prediction::Prediction;
use crate::workers;

#[pyclass(frozen, module = "ocellus._native")]
pub struct Model {
    pub model: ocellus::Model,
    labels: Arc<[String]>,
}

/// A detection's label, score, x, y, width and height.
type Found = (String, f32, f32, f32, f32, f32);
/// An inspection's label, anomaly and map.
type Verdict<'py> = (&'static str, f64, Bound<'py, PyArray2<f32>>);

impl From<ocellus::Model> for Model {
    fn from(model: ocellus::Model) -> Self {
        Self { labels: model.labels().into_iter().map(String::from).collect(), model }
    }
}

#[pymethods]
impl Model {
    #[staticmethod]
    fn open(path: PathBuf, watcher: &Bound<PyAny>) -> PyResult<Self> {
        workers::run(watcher, || ocellus::Model::open(path)).map(Self::from)
    }

    #[staticmethod]
    fn from_bytes(bytes: &[u8], watcher: &Bound<PyAny>) -> PyResult<Self> {
        let load = || ocellus::Model::new(from_bytes(bytes)?, &ocellus::runtime::registry());
        workers::run(watcher, load).map(Self::from)
    }

    fn to_bytes(&self, watcher: &Bound<PyAny>) -> PyResult<Vec<u8>> {
        workers::run(watcher, || Ok(to_bytes(&self.model.file)))
    }

    fn save(&self, path: PathBuf, watcher: &Bound<PyAny>) -> PyResult<()> {
        workers::run(watcher, || self.model.save(path))
    }

    fn export(&self, path: PathBuf, watcher: &Bound<PyAny>) -> PyResult<()> {
        workers::run(watcher, || ocellus::export_onnx(&self.model, path))
    }

    fn task(&self) -> &'static str {
        self.model.task()
    }

    fn labels(&self) -> Vec<String> {
        self.labels.to_vec()
    }

    fn about(&self) -> String {
        self.model.file.about.to_string()
    }

    /// `None` unless it is one picture of bytes, and can be labelled on this thread.
    fn predict_array(&self, picture: &Bound<PyAny>) -> PyResult<Option<Prediction>> {
        let array =
            picture.cast::<PyArrayDyn<u8>>().ok().filter(|it| matches!(it.shape(), [_, _] | [_, _, 1..=4]));
        array.map_or(Ok(None), |array| self.predict_here(array.py(), &Held::of_bytes(array)?.given()))
    }

    /// `None` unless it is one picture, and can be labelled on this thread.
    fn predict_single(&self, pictures: &Bound<PyAny>) -> PyResult<Option<Prediction>> {
        match &Pictures::new(pictures)?.given()[..] {
            [picture] => self.predict_here(pictures.py(), picture),
            _ => Ok(None),
        }
    }

    fn predict(&self, pictures: &Bound<PyAny>, watcher: &Bound<PyAny>) -> PyResult<Vec<Prediction>> {
        let (classifier, pictures) = (self.classifier()?, Pictures::new(pictures)?);
        let given = pictures.given();
        workers::run(watcher, || {
            let bar = bar("predict", given.len());
            let positions = Vec::from_iter(0..given.len());
            let outcomes = classifier.predict_each(&positions, |&position, steps| {
                advance(|done| bar.set_position(done), position);
                given[position].load(steps)
            })?;
            let located = outcomes.into_iter().enumerate().map(|(at, outcome)| given[at].locate(at, outcome));
            located.map(|outcome| Ok(Prediction::of(outcome?, &self.labels))).collect()
        })
    }

    fn inspect<'py>(
        &self,
        pictures: &Bound<'py, PyAny>,
        watcher: &Bound<PyAny>,
    ) -> PyResult<Vec<Verdict<'py>>> {
        let Predictor::FaultFinder(finder) = &self.model.predictor else {
            return Err(exception(self.model.is_no("fault finder")));
        };
        let (py, pictures) = (pictures.py(), Pictures::new(pictures)?);
        let given = pictures.given();
        let inspections = workers::run(watcher, || {
            let bar = bar("predict", given.len());
            let outcomes = finder.inspect_each(&Vec::from_iter(&given), |&picture| {
                bar.inc(1);
                Ok(picture)
            });
            outcomes
                .into_iter()
                .enumerate()
                .map(|(at, outcome)| given[at].locate(at, outcome))
                .collect::<Result<Vec<_>>>()
        })?;
        Ok(inspections.into_iter().map(|inspection| verdict(py, inspection)).collect())
    }

    fn detect(
        &self,
        pictures: &Bound<PyAny>,
        sought: (f32, Option<f32>, Option<f32>),
        watcher: &Bound<PyAny>,
    ) -> PyResult<Vec<Vec<Found>>> {
        let (pictures, (threshold, min_size, max_size)) = (Pictures::new(pictures)?, sought);
        let (given, sought) = (pictures.given(), Sought { threshold, min_size, max_size });
        let detect = |picture: &Given| Ok(found(self.model.detect(picture, sought)?));
        workers::run(watcher, || each("detect", &given, detect))
    }

    fn embed<'py>(&self, pictures: &Bound<'py, PyAny>, watcher: &Bound<PyAny>) -> PyResult<Rows<'py>> {
        embed(&self.classifier()?.members[0].chain, pictures, watcher)
    }
}

impl Model {
    fn predict_here(&self, py: Python, picture: &Given) -> PyResult<Option<Prediction>> {
        let Predictor::Classifier(classifier) = &self.model.predictor else { return Ok(None) };
        let prediction = workers::run_here(py, || classifier.predict(picture)).transpose()?;
        Ok(prediction.map(|it| Prediction::of(it, &self.labels)))
    }

    fn classifier(&self) -> PyResult<&Classifier> {
        let Predictor::Classifier(classifier) = &self.model.predictor else {
            return Err(exception(self.model.is_no("classifier")));
        };
        Ok(classifier)
    }
}

#[pyclass(frozen, module = "ocellus._native")]
pub struct Network(Chain);

#[pymethods]
impl Network {
    #[new]
    fn new(name: &str, watcher: &Bound<PyAny>) -> PyResult<Self> {
        workers::run(watcher, || ocellus_recipes::embedding(name, &ocellus::registry())).map(Self)
    }

    fn embed<'py>(&self, pictures: &Bound<'py, PyAny>, watcher: &Bound<PyAny>) -> PyResult<Rows<'py>> {
        embed(&self.0, pictures, watcher)
    }
}

type Rows<'py> = Bound<'py, PyArray2<f32>>;

fn embed<'py>(chain: &Chain, pictures: &Bound<'py, PyAny>, watcher: &Bound<PyAny>) -> PyResult<Rows<'py>> {
    let (py, pictures) = (pictures.py(), Pictures::new(pictures)?);
    let given = pictures.given();
    let rows = workers::run(watcher, || {
        let bar = bar("embed", given.len());
        chain.embed_each(&Vec::from_iter(0..given.len()), |&position, steps| {
            advance(|done| bar.set_position(done), position);
            given[position].locate(position, given[position].load(steps))
        })
    })?;
    Ok(rows.into_pyarray(py))
}

/// Moving a bar for every picture would slow a small model.
fn advance(show: impl Fn(u64), position: usize) {
    if position.is_multiple_of(32) {
        show(position as u64);
    }
}

/// A thread that waits for another's part of a picture starts on the next. A few at a time bound what it then holds.
fn each<T: Send>(
    doing: &'static str,
    given: &[Given],
    work: impl Fn(&Given) -> Result<T> + Sync,
) -> Result<Vec<T>> {
    let (bar, mut outcomes) = (bar(doing, given.len()), Vec::new());
    for batch in given.chunks(4 * rayon::current_num_threads()) {
        let first = outcomes.len();
        let one = |(at, picture): (usize, &Given)| {
            picture.locate(first + at, work(picture)).inspect(|_| bar.inc(1))
        };
        outcomes.extend(batch.par_iter().with_max_len(1).enumerate().map(one).collect::<Result<Vec<_>>>()?);
    }
    Ok(outcomes)
}

fn verdict(py: Python, inspection: Inspection) -> Verdict {
    let (label, Inspection { anomaly, map: AnomalyMap { width, height, values }, .. }) =
        (inspection.label(), inspection);
    (
        label,
        anomaly,
        Array2::from_shape_vec((height, width), values).expect("a value for each patch").into_pyarray(py),
    )
}

fn found(detections: Vec<Detection>) -> Vec<Found> {
    let found =
        |Detection { label, score, rect: Rect { x, y, width, height } }| (label, score, x, y, width, height);
    detections.into_iter().map(found).collect()
}

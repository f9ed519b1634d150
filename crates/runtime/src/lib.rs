//! Loads a model file, and predicts or detects with it. Nothing here learns, downloads, unpacks or draws.

mod fault_detector;
mod model;
mod registry;

pub use model::{Model, Predictor, load, load_detector, load_with};
pub use ocellus_anomaly::{AnomalyMap, FaultFinder, Inspection};
pub use ocellus_artifact::ModelFile;
pub use ocellus_classifier::{Classifier, Prediction};
pub use ocellus_core::{Detection, Error, ErrorKind, Rect, Registry, Result};
pub use ocellus_detect::{Detector, DetectorModel, Sought, Tracker};
pub use ocellus_picture::Input;
pub use registry::registry;

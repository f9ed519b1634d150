//! Which kind of detector a stored part is.

use ocellus_classifier::Classifier;
use ocellus_core::{Part, Registry, Result};

use crate::Detector;
use crate::neural::NetworkDetector;
use crate::sliding_window::SlidingWindow;

impl Detector {
    /// Reads a detector, or a classifier of two classes to use as one.
    pub fn load(part: &Part, registry: &Registry) -> Result<Self> {
        match part.name.as_str() {
            SlidingWindow::PART => SlidingWindow::load(part, registry).map(Self::new),
            NetworkDetector::PART => NetworkDetector::load(part).map(Self::new),
            _ => SlidingWindow::from_classifier(Classifier::load(part, registry)?).map(Self::new),
        }
    }
}

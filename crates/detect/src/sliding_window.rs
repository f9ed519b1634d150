//! The detector that slides classifiers over a picture, one for each label.

use std::ops::Range;

use ocellus_artifact::{Cache, load_children, node, settings};
use ocellus_classifier::Classifier;
use ocellus_core::{
    Detection, FileError, Params, Part, Picture, Registry, Result, SettingError, Shape, params,
};

use crate::class_detector::{Calibration, ClassDetector, Verification};
use crate::frame::Frame;
use crate::model::{DetectorModel, Sought, scaled_score};
use crate::pyramid::Pyramid;
use crate::scene::Scene;
use crate::suppress::Candidate;
use crate::window_classifier::WindowClassifier;

/// A picture is never enlarged by more: nothing would be left to recognise.
pub const MOST_ENLARGEMENT: f32 = 4.0;

pub struct SlidingWindow {
    pub classes: Vec<ClassDetector>,
    /// Whether pictures are searched in colour, as they were learned, or in grey.
    pub color: bool,
}

impl DetectorModel for SlidingWindow {
    fn find(&self, picture: Picture, sought: Sought, _: Option<&dyn Cache>) -> Result<Vec<Detection>> {
        let detail = |detector: &ClassDetector| detector.finest_size() / sizes(detector, sought).start;
        let scene = Scene::new(picture, self.color, self.classes.iter().map(detail).fold(0.0, f32::max));
        let mut found = Vec::new();
        for detector in &self.classes {
            let candidates = detector.find(&scene, sizes(detector, sought))?;
            found.extend(candidates.into_iter().map(|candidate| detection(&detector.label, candidate)));
        }

        Ok(found)
    }

    fn check(&self, sought: Sought) -> Result<()> {
        self.classes.iter().try_for_each(|detector| {
            let (Range { start, end }, least) = (sizes(detector, sought), least_size(detector).floor());
            (start >= least.max(1.0) && start <= end).ok_or_else(|| {
                SettingError::BadSizes { label: detector.label.clone(), from: start, to: end, least }.into()
            })
        })
    }

    fn range(&self) -> Option<[f64; 2]> {
        self.classes[0].scanner.classifier.range()
    }

    fn labels(&self) -> Vec<&str> {
        self.classes.iter().map(|detector| detector.label.as_str()).collect()
    }

    fn save(&self) -> Part {
        node(Self::PART, &self.color, self.classes.iter().map(ClassDetector::save))
    }

    fn facts(&self) -> Params {
        let of_class = |it: &ClassDetector| (it.scanner.frame.pixels.to_vec(), it.min_size);
        let (windows, min_sizes): (Vec<_>, Vec<_>) = self.classes.iter().map(of_class).unzip();
        params! { "windows": windows, "min_sizes": min_sizes, "color": self.color }
    }
}

impl SlidingWindow {
    pub const PART: &str = "detector";

    pub fn load(part: &Part, registry: &Registry) -> Result<Self> {
        let classes = load_children(part, 0, |class| ClassDetector::load(class, registry))?;
        Ok(Self { classes, color: settings(part)? })
    }

    /// Finds the positive class of a classifier whose pictures each show one object from edge to edge.
    pub fn from_classifier(classifier: Classifier) -> Result<Self> {
        let decision = &classifier.decision;
        let classes = decision.classes.len();
        let positive =
            decision.positive.filter(|_| classes == 2).ok_or(FileError::NotTwoClasses { classes })?;
        let label = decision.classes[positive.index()].clone();
        let odds = decision.threshold.map_or(1.0, |threshold| threshold / (1.0 - threshold));
        let calibration = Calibration { weights: [1.0, 0.0], threshold: odds.ln().clamp(-30.0, 30.0) as f32 };
        let Shape { width, height, .. } = classifier.main_leaf().shape;
        let frame = Frame { pixels: [width, height], context: 1.0, aspect: width as f32 / height as f32 };
        let pyramid = Pyramid { step: width.min(height).div_ceil(10), scales_per_octave: 4 };
        let color = classifier.leaves().any(|leaf| leaf.shape.channels > 1);
        let (scanner, min_size) = (WindowClassifier { classifier, frame }, frame.object_size());
        let verification = Verification::default();
        let (verifier, regressor) = (None, None);
        let detector = ClassDetector {
            label,
            scanner,
            verifier,
            network: None,
            regressor,
            pyramid,
            min_size,
            verification,
            calibration,
        };
        Ok(Self { classes: vec![detector], color })
    }
}

fn least_size(detector: &ClassDetector) -> f32 {
    detector.scanner.frame.object_size() / MOST_ENLARGEMENT
}

fn sizes(detector: &ClassDetector, sought: Sought) -> Range<f32> {
    let largest = sought.max_size.unwrap_or(f32::INFINITY);
    sought.min_size.unwrap_or(detector.min_size.min(largest))..largest
}

pub fn detection(label: &str, Candidate { rect, score }: Candidate) -> Detection {
    Detection { label: label.to_owned(), rect, score: scaled_score(score) }
}

//! One stage of a detector: its features, its family, and the examples that it has been given.

use itertools::Itertools;
use ndarray::ArrayView2;
use ocellus_classifier::{Calibrated, Chain, Classifier, Decision, Member, View};
use ocellus_core::{ClassId, DataError, Family, Params, Picture, ProblemSize, Result, Training};
use ocellus_picture::Window;

use super::sampling::{ClassPhotos, SampledWindow};
use crate::class_detector::BATCH;
use crate::frame::Frame;
use crate::window_classifier::WindowClassifier;

pub const BACKGROUND: ClassId = ClassId(0);
pub const OBJECT: ClassId = ClassId(1);
/// Features that learn are fitted to this many objects, and as many negatives.
pub const FEATURE_SAMPLE: usize = 1500;

/// How to make one stage's classifier.
pub struct StageLearner<'a> {
    pub family: &'a dyn Family,
    pub params: Params,
    /// Fits the features to a sample of windows.
    pub features: Box<FitFeatures<'a>>,
    /// The side of the square with the window's area, and what the window's sides are multiples of.
    pub window: usize,
    pub step: usize,
    /// The most examples of each kind.
    pub positives: usize,
    pub negatives: usize,
}

type FitFeatures<'a> = dyn Fn(&[Picture]) -> Result<Chain> + 'a;

/// Rows with their labels.
#[derive(Default)]
pub struct Examples {
    values: Vec<f32>,
    labels: Vec<ClassId>,
}

impl StageLearner<'_> {
    /// A classifier that has its features, fitted to the windows at `windows`, and no model yet.
    pub(super) fn stage(
        &self,
        label: &str,
        frame: Frame,
        pool: &ClassPhotos,
        samples: &[SampledWindow],
    ) -> Result<WindowClassifier> {
        let cut = |&SampledWindow { photo, pose }: &SampledWindow| {
            pool.photos[photo].scene.cut(Window { rect: frame.window(pose.rect), ..pose }, frame.pixels)
        };
        let chain = (self.features)(&samples.iter().map(cut).collect_vec())?;
        let classes = vec![format!("not {label}"), label.to_owned()];
        let members =
            vec![Member { chain, views: vec![View::default()], models: Vec::new(), familiarity: None }];
        let decision = Decision { classes, positive: Some(OBJECT), threshold: None };
        Ok(WindowClassifier { classifier: Classifier { decision, members }, frame })
    }

    /// The bytes that the rows and their fit take at most, for windows of so many `features`.
    pub(super) fn memory(&self, features: usize, budget: usize) -> usize {
        let size = ProblemSize { rows: self.positives + self.negatives, held_out: 0, features, classes: 2 };
        let rows = size.rows * features * size_of::<f32>();
        rows + self.family.memory(size, std::slice::from_ref(&self.params), budget.saturating_sub(rows))
    }

    /// Gives the classifier a new model, for which the two classes weigh the same.
    pub(super) fn fit(
        &self,
        stage: &mut WindowClassifier,
        examples: &Examples,
        seed: u64,
        memory: usize,
    ) -> Result<()> {
        let Examples { values, labels } = examples;
        let counts = [BACKGROUND, OBJECT].map(|class| labels.iter().filter(|label| **label == class).count());
        (counts[BACKGROUND.index()] != 0).ok_or(DataError::NoBackground)?;
        let weights =
            labels.iter().map(|label| 0.5 * labels.len() as f32 / counts[label.index()] as f32).collect_vec();
        let rows =
            ArrayView2::from_shape((labels.len(), values.len() / labels.len()), values).expect("whole rows");
        let memory = memory.saturating_sub(size_of_val(&values[..]));
        let model = self
            .family
            .fit(&self.params, &Training { rows, labels, weights: &weights, classes: 2, seed, memory })?;
        stage.classifier.members[0].models = vec![Calibrated { model, sharpness: 1.0 }];
        Ok(())
    }
}

impl Examples {
    pub fn add(
        &mut self,
        pool: &ClassPhotos,
        stage: &WindowClassifier,
        samples: &[SampledWindow],
        class: ClassId,
    ) -> Result<()> {
        for batch in samples.chunks(4 * BATCH) {
            let rows = stage.rows(&pool.augmented_patches(stage, batch))?;
            self.values.extend_from_slice(rows.as_slice().expect("rows have standard layout"));
            self.labels.extend(batch.iter().map(|_| class));
        }
        Ok(())
    }
}

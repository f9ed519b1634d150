//! Small seeded problems to try families on.

use ndarray::{Array2, s};
use ocellus_core::{ClassId, Fold, Scores, Training, most_probable, random};
use rand::RngExt;

/// Neither is a multiple of any vector's length.
const TRAINING_ROWS: usize = 151;
const FEATURES: usize = 19;
const ROWS: usize = 240;

pub struct Problem {
    pub rows: Array2<f32>,
    pub labels: Vec<ClassId>,
    pub weights: Vec<f32>,
    classes: usize,
}

impl Problem {
    /// Each class raises its own features, by less than the noise spans.
    pub fn blobs(classes: usize) -> Self {
        Self::new(classes, 0.7)
    }

    pub fn noise() -> Self {
        Self::new(2, 0.0)
    }

    fn new(classes: usize, separation: f32) -> Self {
        let mut generator = random::generator(0, "conformance", classes as u64);
        let rows = Array2::from_shape_fn((ROWS, FEATURES), |(row, feature)| {
            generator.random_range(-0.5..0.5)
                + if feature % classes == row % classes { separation } else { 0.0 }
        });
        let labels = (0..ROWS).map(|row| ClassId::new(row % classes)).collect();
        Self { rows, labels, weights: vec![1.0; ROWS], classes }
    }

    pub fn fold(&self) -> Fold<'_> {
        let (labels, weights) = (&self.labels[..TRAINING_ROWS], &self.weights[..TRAINING_ROWS]);
        let rows = self.rows.slice(s![..TRAINING_ROWS, ..]);
        let train = Training { rows, labels, weights, classes: self.classes, seed: 1, memory: 1 << 30 };
        Fold { train, held_out: self.rows.slice(s![TRAINING_ROWS.., ..]) }
    }

    pub fn accuracy(&self, held_out: &Scores) -> f64 {
        let pairs = held_out.rows().into_iter().zip(&self.labels[TRAINING_ROWS..]);
        pairs.filter(|(row, label)| most_probable(*row) == **label).count() as f64 / held_out.nrows() as f64
    }
}

//! A fitted machine and its scoring.

use ndarray::{Array2, ArrayView2, Axis};

use ocellus_core::{Explanation, FileError, LearningError, Model, Part, Result, Scores, Value};
use ocellus_math::{Panels, dot, row_slices};
use rayon::prelude::*;

use crate::kernel::{Kernels, Tuned};
use crate::measure::{Batch, Columns};
use crate::stored::{NAME, Saved, Support};
use crate::{export, pairs};

/// Support vectors are scored this many at a time, so that a batch's measures stay in the cache.
const BLOCK: usize = 512;

pub struct Machine {
    saved: Saved,
    kernel: Tuned,
    /// For each class, its support vectors in blocks.
    blocks: Vec<Vec<Columns>>,
    reading: pairs::Reading,
}

impl Machine {
    pub fn load(kernels: &Kernels, part: &Part) -> Result<Self> {
        Self::new(kernels, Saved::load(part)?)
    }

    pub fn new(kernels: &Kernels, saved: Saved) -> Result<Self> {
        let damaged = || FileError::DamagedPart { part: NAME.into() };
        let kernel = Tuned { kernel: kernels.find(&saved.kernel)?, coefficients: saved.coefficients };
        let (centre, classes) = (&saved.centre.0, saved.supports.len());
        let opponents = classes.checked_sub(1).ok_or_else(damaged)?;
        let lay_out = |support: &Support| {
            ArrayView2::from_shape((opponents, support.count), &support.beta.0).ok()?;
            let block = |start: usize| {
                let count = BLOCK.min(support.count - start);
                let values = support.vectors.get(start..start + count, centre)?;
                let vectors = ArrayView2::from_shape((count, centre.len()), &values).ok()?;
                Some(Columns::new(kernel.kernel.measure(), &row_slices(vectors), centre))
            };
            (0..support.count).step_by(BLOCK).map(block).collect::<Option<_>>()
        };
        let blocks: Option<_> = saved.supports.iter().map(lay_out).collect();
        let blocks = blocks.filter(|_| saved.biases.len() == classes * opponents / 2).ok_or_else(damaged)?;
        Ok(Self { saved, kernel, blocks, reading: pairs::SCORES })
    }

    pub fn read_with(self, reading: pairs::Reading) -> Self {
        Self { reading, ..self }
    }

    /// A line of margins for each pair of classes.
    fn margins(&self, rows: &[&[f32]]) -> Array2<f32> {
        let Saved { supports, biases, .. } = &self.saved;
        let mut margins = Array2::from_shape_fn((biases.len(), rows.len()), |(pair, _)| biases[pair]);
        let (batch, mut measures, mut values) = (Batch::new(rows), Vec::new(), [0.0; BLOCK]);
        for (class, (support, blocks)) in supports.iter().zip(&self.blocks).enumerate() {
            for (columns, start) in blocks.iter().zip((0..).step_by(BLOCK)) {
                ocellus_core::check_interrupt();
                let values = &mut values[..BLOCK.min(support.count - start)];
                measures.clear();
                measures.resize(rows.len() * values.len(), 0.0);
                columns.measure(&batch, &mut measures.chunks_mut(values.len()).collect::<Vec<_>>());
                for (row, measures) in measures.chunks(values.len()).enumerate() {
                    self.kernel.apply(measures, values);
                    let factors = support.beta.0.chunks(support.count);
                    for ((pair, _), beta) in pairs::of_class(class, supports.len()).zip(factors) {
                        margins[[pair, row]] += dot(&beta[start..][..values.len()], values);
                    }
                }
            }
        }
        margins
    }
}

impl Model for Machine {
    fn scores(&self, rows: ArrayView2<f32>) -> Result<Scores> {
        let (features, classes) = (self.saved.centre.0.len(), self.saved.supports.len());
        (rows.ncols() == features)
            .ok_or(LearningError::OtherFeatures { found: rows.ncols(), wanted: features })?;
        let batch = Panels::batch_size(rows.nrows());
        let mut scores = Scores::zeros((rows.nrows(), (self.reading.columns)(classes)));
        let batches = scores.axis_chunks_iter_mut(Axis(0), batch).into_par_iter();
        batches.zip(rows.axis_chunks_iter(Axis(0), batch)).try_for_each(|(mut scores, rows)| {
            let margins = self.margins(&row_slices(rows.as_standard_layout().view()));
            scores.assign(&(self.reading.scores)(margins.view(), classes));
            self.kernel.check_finite(&margins)
        })?;
        Ok(scores)
    }

    fn save(&self) -> Part {
        self.saved.save()
    }

    fn export<'g>(&self, rows: Value<'g>) -> Result<Value<'g>> {
        export::scores(&self.saved, &self.kernel, rows)
    }

    fn explain(&self) -> Vec<Explanation> {
        let rows = self.saved.support_rows.clone();
        vec![
            Explanation::Fact { name: "Support vectors".to_owned(), value: rows.len() as f64 },
            Explanation::Rows { title: "Support vectors".to_owned(), rows },
        ]
    }
}

//! A fitted cascade: complete trees in flat arrays, whose leaves add up to log-odds.

use ndarray::{Array2, ArrayView1, ArrayView2, Zip};
use ocellus_artifact::{pack, stored, unpack};
use ocellus_core::{Explanation, Hit, LearningError, Model, Part, Result, Scores, Windows};
use ocellus_tree::scores_from_outputs;

use crate::trees::{MOST_DEPTH, Test, Trees};

pub const NAME: &str = "cascade";
const VERSION: u32 = 1;

pub struct CascadeModel {
    pub features: usize,
    pub depth: usize,
    /// One per class, or for two classes a single one in favour of the second.
    pub outputs: Vec<Trees>,
}
stored! { CascadeModel { features: usize, depth: usize, outputs: Vec<Trees> } }

impl CascadeModel {
    pub fn load(part: &Part) -> Result<Self> {
        let model: Self = unpack(part, VERSION)?;
        let is_sound = |trees: &Trees| {
            trees.leaves.len() == trees.floors.len() << model.depth
                && trees.tests.len() == trees.leaves.len() - trees.floors.len()
                && trees.tests.iter().all(|test| (test.probe.0.max(test.probe.1) as usize) < model.features)
        };
        let has_shape = (1..=MOST_DEPTH).contains(&model.depth) && !model.outputs.is_empty();
        (has_shape && model.outputs.iter().all(is_sound)).then_some(model).ok_or_else(|| part.damaged())
    }

    fn sum(&self, trees: &Trees, row: ArrayView1<f32>) -> f32 {
        let (row, width) = (row.as_standard_layout(), 1 << self.depth);
        let row = row.as_slice().expect("the layout is standard");
        let leaf = |(tests, leaves): (&[Test], &[f32])| {
            let child =
                |at: usize, _| 2 * at + 1 + usize::from(tests[at].probe.of(row) > tests[at].threshold);
            leaves[(0..self.depth).fold(0, child) - tests.len()]
        };
        trees.tests.chunks_exact(width - 1).zip(trees.leaves.chunks_exact(width)).map(leaf).sum()
    }
}

impl Model for CascadeModel {
    fn scores(&self, rows: ArrayView2<f32>) -> Result<Scores> {
        (rows.ncols() == self.features)
            .ok_or(LearningError::OtherFeatures { found: rows.ncols(), wanted: self.features })?;
        let mut sums = Array2::zeros((rows.nrows(), self.outputs.len()));
        Zip::from(sums.rows_mut()).and(rows.rows()).par_for_each(|mut sums, row| {
            sums.iter_mut().zip(&self.outputs).for_each(|(sum, trees)| *sum = self.sum(trees, row));
        });
        Ok(scores_from_outputs(sums))
    }

    fn sift(&self, windows: &Windows) -> Option<Vec<Hit>> {
        let [trees] = &self.outputs[..] else { return None };
        (windows.offsets.len() == self.features).then(|| crate::sift::sift(trees, self.depth, windows))
    }

    fn save(&self) -> Part {
        pack(NAME, VERSION, self)
    }

    fn explain(&self) -> Vec<Explanation> {
        let mut uses = vec![0.0; self.features];
        let tests = self.outputs.iter().flat_map(|trees| &trees.tests);
        for Test { probe, .. } in tests.filter(|test| test.threshold < f32::MAX) {
            uses[probe.0 as usize] += 1.0;
            uses[probe.1 as usize] += probe.factor();
        }
        let trees: usize = self.outputs.iter().map(|trees| trees.floors.len()).sum();
        vec![
            Explanation::FeatureMaps { title: "Splits that read each feature".into(), maps: vec![uses] },
            Explanation::Fact { name: "trees".into(), value: trees as f64 },
        ]
    }
}

//! A fitted cascade: complete trees in flat arrays, whose leaves add up to log-odds.

use ndarray::{Array2, ArrayView1, ArrayView2, Zip};
use ocellus_artifact::{pack, unpack};
use ocellus_core::{Error, Explanation, Hit, Model, Part, Result, Scores, Windows};
use ocellus_tree::scores_from_outputs;
use serde::{Deserialize, Serialize};

const VERSION: u32 = 1;
pub const MOST_DEPTH: usize = 5;

#[derive(Serialize, Deserialize)]
pub struct CascadeModel {
    pub features: usize,
    pub depth: usize,
    /// One per class, or for two classes a single one in favour of the second.
    pub outputs: Vec<Trees>,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Trees {
    /// For each tree, a level after another: the children of test `i` are `2i + 1` and `2i + 2`.
    pub tests: Vec<Test>,
    /// For each tree, from left to right.
    pub leaves: Vec<f32>,
    /// For each tree, the sum so far below which a window is given up.
    pub floors: Vec<f32>,
}

/// A row goes right if its probe is above the threshold.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Test {
    pub probe: Probe,
    pub threshold: f32,
}

/// A feature less another; if both are the same, the feature itself.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Probe(pub u32, pub u32);

impl Probe {
    /// What the second feature is multiplied by before it is subtracted.
    #[inline(always)]
    pub fn factor(self) -> f32 {
        f32::from(self.0 != self.1)
    }

    #[inline(always)]
    pub fn of(self, row: &[f32]) -> f32 {
        row[self.0 as usize] - self.factor() * row[self.1 as usize]
    }
}

impl CascadeModel {
    pub fn load(part: &Part) -> Result<Self> {
        let model: Self = unpack(part, VERSION)?;
        let is_sound = |trees: &Trees| {
            trees.leaves.len() == trees.floors.len() << model.depth
                && trees.tests.len() == trees.leaves.len() - trees.floors.len()
                && trees.tests.iter().all(|test| (test.probe.0.max(test.probe.1) as usize) < model.features)
        };
        let has_shape = (1..=MOST_DEPTH).contains(&model.depth) && !model.outputs.is_empty();
        if has_shape && model.outputs.iter().all(is_sound) {
            return Ok(model);
        }
        Err(Error::new("the cascade's trees are damaged").remedy("train the model again"))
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
        if rows.ncols() != self.features {
            let cause = format!("the cascade needs {} features per row, not {}", self.features, rows.ncols());
            return Err(Error::new(cause).remedy("use the features that the model was trained on"));
        }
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
        pack(crate::NAME, VERSION, self)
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

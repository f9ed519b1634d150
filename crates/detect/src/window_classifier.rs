//! A two-class classifier that judges windows.

use itertools::Itertools;
use ndarray::Array2;
use ocellus_classifier::{Chain, Classifier, Head, Member};
use ocellus_core::{Dense, Hit, Model, Picture, Prepare, Rect, Result, Windows};
use ocellus_picture::{Window, prepare};
use rayon::prelude::*;

use crate::frame::Frame;
use crate::scene::Scene;

pub struct WindowClassifier {
    pub classifier: Classifier,
    pub frame: Frame,
}

impl WindowClassifier {
    /// The shared features of all windows, if the classifier reads nothing else.
    pub fn dense(&self) -> Option<&dyn Dense> {
        match &self.classifier.members[..] {
            [Member { chain: Chain { head: Head::Leaf(leaf), transforms }, views, models, .. }]
                if matches!(leaf.prepare[..], [] | [Prepare::Range(_)])
                    && transforms.is_empty()
                    && views.len() == 1
                    && models.len() <= 1 =>
            {
                leaf.extractor.dense()
            }
            _ => None,
        }
    }

    /// The pixels around a window that its features depend on.
    pub fn border(&self) -> usize {
        self.dense().map_or(0, |dense| dense.reach() * dense.cell())
    }

    /// The window around the object that `pose` outlines, with its border.
    pub fn patch(&self, scene: &Scene, pose: Window) -> Picture {
        let (window, [width, height]) = (self.frame.window(pose.rect), self.frame.pixels);
        let size = [width, height].map(|side| side + 2 * self.border());
        let [wide, tall] = size.map(|side| side as f32 * window.width / width as f32);
        scene.cut(Window { rect: Rect::around(window.center(), wide, tall), ..pose }, size)
    }

    /// The features that the first member takes from each [patch](Self::patch).
    pub fn rows(&self, patches: &[Picture]) -> Result<Array2<f32>> {
        self.classifier.members[0].chain.rows(&|leaf| {
            let Some(dense) = self.dense() else {
                let prepared: Vec<_> =
                    patches.par_iter().map(|patch| prepare(patch.clone(), &leaf.prepare)).collect();
                return leaf.extractor.extract_all(&prepared.iter().collect_vec());
            };
            let mut values = vec![0.0; patches.len() * leaf.extractor.features()];
            values.par_chunks_mut(leaf.extractor.features()).zip(patches).for_each(|(row, patch)| {
                row.iter_mut().zip(self.windows(dense, patch).row(0, 0)).for_each(|(to, from)| *to = from);
            });
            Ok(Array2::from_shape_vec((patches.len(), leaf.extractor.features()), values)
                .expect("sized above"))
        })
    }

    /// The log-odds that each [patch](Self::patch) shows the object.
    pub fn margins(&self, patches: &[Picture]) -> Result<Vec<f32>> {
        if self.dense().is_some() {
            return self.margins_of_rows(&self.rows(patches)?);
        }
        let predictions = self.classifier.predict_pictures(patches)?.into_iter();
        let log = |probability: f64| probability.max(f64::MIN_POSITIVE).ln() as f32;
        predictions.map_ok(|it| self.sign() * (log(it.probabilities[1]) - log(it.probabilities[0]))).collect()
    }

    /// The windows of a tile, `step` pixels apart and inside its border, that may show the object.
    pub fn hits(&self, tile: &Picture, step: usize) -> Result<Vec<Hit>> {
        let Some(dense) = self.dense() else {
            let [width, height] = self.frame.pixels;
            let (across, down) =
                ((tile.shape.width - width) / step + 1, (tile.shape.height - height) / step + 1);
            return row_by_row(down, |y| {
                self.margins(&(0..across).map(|x| tile.crop(x * step, y * step, width, height)).collect_vec())
            });
        };
        let (windows, (model, factor)) = (self.windows(dense, tile), self.model());
        if let Some(hits) = (factor > 0.0).then(|| model.sift(&windows)).flatten() {
            return Ok(hits.into_iter().map(|hit| Hit { margin: factor * hit.margin, ..hit }).collect());
        }
        row_by_row(windows.down, |y| {
            let values = (0..windows.across).flat_map(|x| windows.row(x, y)).collect();
            let rows = Array2::from_shape_vec((windows.across, windows.offsets.len()), values);
            self.margins_of_rows(&rows.expect("each window has every feature"))
        })
    }

    fn windows(&self, dense: &dyn Dense, picture: &Picture) -> Windows {
        Windows::new(dense.map(picture), self.frame.pixels.map(|side| side / dense.cell()), dense.reach())
    }

    fn margins_of_rows(&self, rows: &Array2<f32>) -> Result<Vec<f32>> {
        let (model, factor) = self.model();
        Ok(model.scores(rows.view())?.rows().into_iter().map(|row| factor * (row[1] - row[0])).collect())
    }

    /// The first model, and what turns its margins into the log-odds of the object.
    fn model(&self) -> (&dyn Model, f32) {
        let first = &self.classifier.members[0].models[0];
        (first.model.as_ref(), self.sign() * first.sharpness as f32)
    }

    fn sign(&self) -> f32 {
        if self.classifier.decision.positive.is_some_and(|class| class.index() == 0) { -1.0 } else { 1.0 }
    }
}

/// Windows with log-odds below this are dropped, as a cascade would drop them.
const HOPELESS: f32 = -4.0;

fn row_by_row(rows: usize, margins: impl Fn(usize) -> Result<Vec<f32>>) -> Result<Vec<Hit>> {
    let mut hits = Vec::new();
    for y in 0..rows {
        let row = margins(y)?.into_iter().enumerate().map(|(x, margin)| Hit { x, y, margin });
        hits.extend(row.filter(|hit| hit.margin > HOPELESS));
    }
    Ok(hits)
}

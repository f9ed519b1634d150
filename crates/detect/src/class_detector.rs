//! The search for one label.

use std::ops::Range;

use itertools::Itertools;
use ocellus_core::{Picture, Rect, Result};
use ocellus_picture::Window;
use rayon::prelude::*;

use crate::pyramid::Pyramid;
use crate::regress::Regressor;
use crate::scene::Scene;
use crate::suppress::{Candidate, merge, pool};
use crate::window_classifier::WindowClassifier;
use crate::window_network::WindowNetwork;

/// Of windows that overlap by more than this, only the best gets a closer look.
const ALIKE: f32 = 0.65;
/// A picture has one more doubt for every so many windows that were scanned.
const WINDOWS_PER_DOUBT: usize = 8000;
/// How much agreeing windows add to the best one in [`pool`], in the units of a [`Calibration`].
const SCANNER_SOFTNESS: f32 = 0.25;
/// The network sees the boxes that score above this so far. The others, and those that it rejects, get its floor.
const NETWORK_GATE: f32 = -0.4;
const NETWORK_FLOOR: f32 = -3.0;
/// The network's share in a box's score.
const NETWORK_WEIGHT: f32 = 0.6;
/// Patches are cut and described this many at a time.
pub const BATCH: usize = 512;

pub struct ClassDetector {
    pub label: String,
    pub scanner: WindowClassifier,
    /// Judges the scanner's best windows once they have been moved.
    pub verifier: Option<WindowClassifier>,
    /// Has a say on the windows that the two think well of.
    pub network: Option<WindowNetwork>,
    /// Reads the features of the [last](Self::last_stage) classifier.
    pub regressor: Option<Regressor>,
    pub pyramid: Pyramid,
    pub min_size: f32,
    pub verification: Verification,
    pub calibration: Calibration,
}

/// What becomes of the scanner's windows.
#[derive(Clone, Copy)]
pub struct Verification {
    /// Beyond those that the scanner calls objects, at least so many windows of a picture get a closer look.
    pub doubts: u16,
    /// How much agreeing boxes add to the best one in [`merge`], in the units of a [`Calibration`].
    pub softness: f32,
}

impl Default for Verification {
    fn default() -> Self {
        Self { doubts: 12, softness: 0.6 }
    }
}

/// A box's score is the weighted sum of the scanner's and the verifier's margins, less the threshold.
#[derive(Clone, Copy)]
pub struct Calibration {
    pub weights: [f32; 2],
    pub threshold: f32,
}

impl ClassDetector {
    /// One box per object, the best first; those that score above 0 meet the default threshold.
    pub fn find(&self, scene: &Scene, sizes: Range<f32>) -> Result<Vec<Candidate>> {
        let softness = SCANNER_SOFTNESS / self.calibration.weights[0].max(0.02);
        let mut candidates = pool(self.pyramid.sweep(&self.scanner, scene, sizes.clone())?, ALIKE, softness);
        let doubts = usize::from(self.verification.doubts)
            + self.pyramid.windows(&self.scanner, scene.shape, sizes) / WINDOWS_PER_DOUBT;
        candidates.truncate(candidates.partition_point(|candidate| candidate.score > softness) + doubts);
        candidates.chunks_mut(BATCH).try_for_each(|batch| self.verify(scene, batch))?;
        let inside = |it: Candidate| Candidate { rect: it.rect.intersection(scene.bounds()), ..it };
        let merged = merge(candidates, self.verification.softness);
        Ok(merged.into_iter().map(inside).filter(|it| it.rect.area() > 0.0).collect())
    }

    pub fn stages(&self) -> impl Iterator<Item = &WindowClassifier> {
        std::iter::once(&self.scanner).chain(&self.verifier)
    }

    /// The classifier that has the last word.
    pub fn last_stage(&self) -> &WindowClassifier {
        self.verifier.as_ref().unwrap_or(&self.scanner)
    }

    /// The size of object below which a picture has to be enlarged for one of the classifiers.
    pub fn finest_size(&self) -> f32 {
        self.scanner.frame.object_size().max(self.last_stage().frame.object_size())
    }

    /// Where the objects are, given boxes near them and the [last](Self::last_stage) classifier's patches there.
    pub fn moved(&self, rects: Vec<Rect>, patches: &[Picture]) -> Result<Vec<Rect>> {
        let Some(regressor) = &self.regressor else { return Ok(rects) };
        let rows = self.last_stage().rows(patches)?;
        let rows = rows.outer_iter().filter_map(|row| row.to_slice());
        Ok(rects.into_iter().zip(rows).map(|(rect, row)| regressor.moved(rect, row)).collect())
    }

    fn verify(&self, scene: &Scene, candidates: &mut [Candidate]) -> Result<()> {
        let patches = |rects: &[Rect]| -> Vec<_> {
            let patch = |&rect| self.last_stage().patch(scene, Window { rect, ..Window::default() });
            rects.par_iter().map(patch).collect()
        };
        let rects = candidates.iter().map(|candidate| candidate.rect).collect_vec();
        let rects = self.moved(rects.clone(), &patches(&rects))?;
        let verified =
            self.verifier.as_ref().map(|verifier| verifier.margins(&patches(&rects))).transpose()?;
        let Calibration { weights, threshold } = self.calibration;
        for (index, candidate) in candidates.iter_mut().enumerate() {
            let second = verified.as_ref().map_or(0.0, |margins| margins[index]);
            let score = weights[0] * candidate.score + weights[1] * second;
            *candidate = Candidate { rect: rects[index], score };
        }
        self.network.iter().for_each(|network| self.consult(network, scene, candidates));
        candidates.iter_mut().for_each(|candidate| candidate.score -= threshold);
        Ok(())
    }

    fn consult(&self, network: &WindowNetwork, scene: &Scene, candidates: &mut [Candidate]) {
        let (mut seen, frame) = (Vec::<Rect>::new(), self.last_stage().frame);
        let mut position = |rect: Rect| {
            seen.iter().position(|other| other.iou(rect) > ALIKE).unwrap_or_else(|| {
                seen.push(rect);
                seen.len() - 1
            })
        };
        // Windows on one object have moved to much the same place, and share one look.
        let looks =
            candidates.iter().map(|it| (it.score > NETWORK_GATE).then(|| position(it.rect))).collect_vec();
        let patch = |rect| WindowNetwork::patch(scene, frame, Window { rect, ..Window::default() });
        let margins = network.margins(seen.into_iter().map(patch).collect());
        for (Candidate { score, .. }, look) in candidates.iter_mut().zip(looks) {
            let margin = look.map_or(NETWORK_FLOOR, |look| margins[look].max(NETWORK_FLOOR));
            *score += NETWORK_WEIGHT * (margin - *score);
        }
    }
}

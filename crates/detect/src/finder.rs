//! The search for one label.

use std::ops::Range;

use itertools::Itertools;
use ocellus_classifier::{Classifier, first_child, node, settings};
use ocellus_core::{Error, Part, Picture, Rect, Registry, Result};
use ocellus_data::Window;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::frame::Frame;
use crate::pyramid::Pyramid;
use crate::regress::Regressor;
use crate::scene::Scene;
use crate::scorer::Scorer;
use crate::suppress::{Candidate, merge, pool};

/// Of windows that overlap by more than this, only the best gets a closer look.
const ALIKE: f32 = 0.65;
/// A picture has one more doubt for every so many windows that were scanned.
const WINDOWS_PER_DOUBT: usize = 8000;
/// How much agreeing windows add to the best one in [`pool`], in the units of a [`Calibration`].
const SCANNER_SOFTNESS: f32 = 0.25;
/// Patches are cut and described this many at a time.
pub const BATCH: usize = 512;

pub struct Finder {
    pub label: String,
    pub scanner: Scorer,
    /// Judges the scanner's best windows once they have been moved.
    pub verifier: Option<Scorer>,
    /// Reads the features of the [closest](Self::closest) scorer.
    pub regressor: Option<Regressor>,
    pub pyramid: Pyramid,
    pub min_size: f32,
    pub scrutiny: Scrutiny,
    pub calibration: Calibration,
}

/// What becomes of the scanner's windows. The default is that of a model file that does not say.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Scrutiny {
    /// Beyond those that the scanner calls objects, at least so many windows of a picture get a closer look.
    pub doubts: u16,
    /// How much agreeing boxes add to the best one in [`merge`], in the units of a [`Calibration`].
    pub softness: f32,
}

impl Default for Scrutiny {
    fn default() -> Self {
        Self { doubts: 12, softness: 0.6 }
    }
}

/// A box's score is the weighted sum of the scanner's and the verifier's margins, less the threshold.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Calibration {
    pub weights: [f32; 2],
    pub threshold: f32,
}

impl Finder {
    /// One box per object, the best first; those that score above 0 meet the default threshold.
    pub fn find(&self, scene: &Scene, sizes: Range<f32>) -> Result<Vec<Candidate>> {
        let softness = SCANNER_SOFTNESS / self.calibration.weights[0].max(0.02);
        let mut candidates = pool(self.pyramid.sweep(&self.scanner, scene, sizes.clone())?, ALIKE, softness);
        let doubts = usize::from(self.scrutiny.doubts)
            + self.pyramid.windows(&self.scanner, scene.shape, sizes) / WINDOWS_PER_DOUBT;
        candidates.truncate(candidates.partition_point(|candidate| candidate.score > softness) + doubts);
        candidates.chunks_mut(BATCH).try_for_each(|batch| self.look_closer(scene, batch))?;
        let inside = |it: Candidate| Candidate { rect: it.rect.intersection(scene.bounds()), ..it };
        Ok(merge(candidates, self.scrutiny.softness)
            .into_iter()
            .map(inside)
            .filter(|it| it.rect.area() > 0.0)
            .collect())
    }

    /// The scorer that has the last word.
    pub fn closest(&self) -> &Scorer {
        self.verifier.as_ref().unwrap_or(&self.scanner)
    }

    /// The size of object below which a picture has to be enlarged for one of the scorers.
    pub fn finest_size(&self) -> f32 {
        self.scanner.frame.object_size().max(self.closest().frame.object_size())
    }

    /// Where the objects are, given boxes near them and the [closest](Self::closest) scorer's patches there.
    pub fn moved(&self, rects: Vec<Rect>, patches: &[Picture]) -> Result<Vec<Rect>> {
        let Some(regressor) = &self.regressor else { return Ok(rects) };
        let rows = self.closest().rows(patches)?;
        let rows = rows.outer_iter().filter_map(|row| row.to_slice());
        Ok(rects.into_iter().zip(rows).map(|(rect, row)| regressor.moved(rect, row)).collect())
    }

    fn look_closer(&self, scene: &Scene, candidates: &mut [Candidate]) -> Result<()> {
        let patches = |rects: &[Rect]| -> Vec<_> {
            rects
                .par_iter()
                .map(|&rect| self.closest().patch(scene, Window { rect, ..Window::default() }))
                .collect()
        };
        let rects = candidates.iter().map(|candidate| candidate.rect).collect_vec();
        let rects = self.moved(rects.clone(), &patches(&rects))?;
        let verified =
            self.verifier.as_ref().map(|verifier| verifier.margins(&patches(&rects))).transpose()?;
        let Calibration { weights, threshold } = self.calibration;
        for (index, candidate) in candidates.iter_mut().enumerate() {
            let second = verified.as_ref().map_or(0.0, |margins| margins[index]);
            let score = weights[0] * candidate.score + weights[1] * second - threshold;
            *candidate = Candidate { rect: rects[index], score };
        }
        Ok(())
    }
}

#[derive(Serialize, Deserialize)]
struct Saved {
    label: String,
    regressor: Option<Regressor>,
    pyramid: Pyramid,
    min_size: f32,
    #[serde(default)]
    scrutiny: Scrutiny,
    calibration: Calibration,
}

impl Finder {
    pub fn save(&self) -> Part {
        let Self { pyramid, min_size, scrutiny, calibration, .. } = *self;
        let saved = Saved {
            label: self.label.clone(),
            regressor: self.regressor.clone(),
            pyramid,
            min_size,
            scrutiny,
            calibration,
        };
        let scorers = std::iter::once(&self.scanner).chain(&self.verifier);
        node(
            "finder",
            &saved,
            scorers.map(|scorer| node("scorer", &scorer.frame, [scorer.classifier.save()])),
        )
    }

    pub fn load(part: &Part, registry: &Registry) -> Result<Self> {
        let Saved { label, regressor, pyramid, min_size, scrutiny, calibration } = settings(part)?;
        let scorer = |part: &Part| {
            let (frame, classifier): (Frame, _) =
                (settings(part)?, Classifier::load(first_child(part)?.0, registry)?);
            let numbers =
                [frame.object_size(), frame.aspect, (pyramid.step * pyramid.scales_per_octave) as f32];
            if classifier.decision.classes.len() == 2 && numbers.iter().all(|it| it.is_normal() && *it > 0.0)
            {
                return Ok(Scorer { classifier, frame });
            }
            Err(Error::new("the detector's window is damaged").remedy("train the model again"))
        };
        let (scanner, others) = first_child(part)?;
        let (scanner, verifier) = (scorer(scanner)?, others.first().map(scorer).transpose()?);
        Ok(Self { label, scanner, verifier, regressor, pyramid, min_size, scrutiny, calibration })
    }
}

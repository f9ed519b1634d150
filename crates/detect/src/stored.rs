//! A class detector in a model file, in every version; `docs/formats.md` describes it.

use ocellus_artifact::{Floats, Migration, node, pack, settings, stored, unpack_any};
use ocellus_classifier::Classifier;
use ocellus_core::{Part, Registry, Result};
use serde::{Deserialize, Serialize};

use crate::class_detector::{Calibration, ClassDetector, Verification};
use crate::frame::Frame;
use crate::pyramid::Pyramid;
use crate::regress::Regressor;
use crate::window_classifier::WindowClassifier;
use crate::window_network::WindowNetwork;

const PART: &str = "finder";
const MIGRATIONS: &[Migration] = &[from_version_1];

#[derive(Serialize, Deserialize)]
struct Version2 {
    label: String,
    regressor: Option<Vec<(Floats, f32)>>,
    pyramid: Pyramid,
    min_size: f32,
    verification: Verification,
    calibration: Calibration,
}
stored! {
    Verification { doubts: u16, softness: f32 }
    Calibration { weights: [f32; 2], threshold: f32 }
}

impl ClassDetector {
    pub fn save(&self) -> Part {
        let lines = |regressor: &Regressor| {
            regressor.0.iter().map(|(weights, bias)| (Floats(weights.clone()), *bias)).collect()
        };
        let Self { pyramid, min_size, verification, calibration, .. } = *self;
        let (label, regressor) = (self.label.clone(), self.regressor.as_ref().map(lines));
        let stored = Version2 { label, regressor, pyramid, min_size, verification, calibration };
        let stages = self.stages().map(|stage| node("scorer", &stage.frame, [stage.classifier.save()]));
        pack(PART, 2, &stored).with_children(stages.chain(self.network.as_ref().map(WindowNetwork::save)))
    }

    pub fn load(part: &Part, registry: &Registry) -> Result<Self> {
        let Version2 { label, regressor, pyramid, min_size, verification, calibration } =
            unpack_any(part, MIGRATIONS)?;
        let stage = |part: &Part| {
            let (frame, classifier): (Frame, _) =
                (settings(part)?, Classifier::load(part.child(0)?, registry)?);
            let numbers =
                [frame.object_size(), frame.aspect, pyramid.step.min(pyramid.scales_per_octave) as f32];
            let is_sound = classifier.decision.classes.len() == 2
                && numbers.iter().all(|it| it.is_normal() && *it > 0.0);
            is_sound.then_some(WindowClassifier { classifier, frame }).ok_or_else(|| part.damaged())
        };
        let (scanner, verifier) = (stage(part.child(0)?)?, part.children.get(1).map(stage).transpose()?);
        let network = part.children.get(2).map(WindowNetwork::load).transpose()?;
        let regressor = regressor
            .map(|lines| Regressor(lines.into_iter().map(|(weights, bias)| (weights.0, bias)).collect()));

        Ok(Self {
            label,
            scanner,
            verifier,
            network,
            regressor,
            pyramid,
            min_size,
            verification,
            calibration,
        })
    }
}

/// JSON. It has no `scrutiny` if 0.1.0 wrote it.
#[derive(Deserialize)]
struct Version1 {
    label: String,
    regressor: Option<Vec<Line>>,
    pyramid: Pyramid,
    min_size: f32,
    scrutiny: Option<Verification>,
    calibration: Calibration,
}

#[derive(Deserialize)]
struct Line {
    weights: Vec<f32>,
    bias: f32,
}

fn from_version_1(part: &Part) -> Result<Part> {
    let Version1 { label, regressor, pyramid, min_size, scrutiny, calibration } = settings(part)?;
    let regressor =
        regressor.map(|lines| lines.into_iter().map(|it| (Floats(it.weights), it.bias)).collect());
    let verification = scrutiny.unwrap_or(Verification { doubts: 12, softness: 0.6 });
    Ok(pack(PART, 2, &Version2 { label, regressor, pyramid, min_size, verification, calibration }))
}

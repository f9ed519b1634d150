//! The pipeline for pictures with boxes, or for crops and backgrounds.

use std::path::PathBuf;

use ocellus_core::{At, Result};
use ocellus_data::{Source, audit_boxes};

use crate::Effort;

/// What a user may ask of `train` for a detector.
#[derive(Clone, Debug, Default)]
pub struct DetectorOptions {
    /// The run's name, and the detector's.
    pub name: String,
    pub seed: u64,
    pub effort: Effort,
    pub boxes: Option<PathBuf>,
    pub crops: Option<PathBuf>,
    pub backgrounds: Option<PathBuf>,
    pub label: Option<String>,
}

/// What to spend on examples, and how far to trust them.
struct Scale {
    /// Positives and negatives.
    scanner: [usize; 2],
    verifier: [usize; 2],
    /// The verifier's.
    window: usize,
    cascade: &'static str,
    training: &'static str,
    /// What follows the verifier's channels.
    transforms: &'static str,
}

/// From this many objects on, they cover most of what will be met.
const MANY_OBJECTS: usize = 1000;

/// Few objects need wider changes and a cascade that is slow to give up; more copies of them add little.
const FEW: Scale = Scale {
    scanner: [9000, 18_000],
    verifier: [3000, 4000],
    window: 36,
    cascade: "rounds = 400, differences = 800, leniency = 0.5",
    training: "rounds = 2, million_windows = 4, rotate = 30",
    transforms: r#""sqrt""#,
};

/// Many examples leave many support vectors, which stay quick to compare with only if they are short.
const MANY: Scale = Scale {
    scanner: [40_000, 80_000],
    verifier: [12_000, 18_000],
    window: 40,
    cascade: "learning_rate = 0.5, features_per_tree = 200, rows_per_tree = 6000, leniency = 0.12",
    training: "rounds = 3, million_windows = 45, rotate = 18, held_out = 0.12",
    transforms: r#""sqrt", { pca = 320 }"#,
};

/// The text of a pipeline that trains a detector.
pub fn detector(options: &DetectorOptions) -> Result<String> {
    let Scale { scanner, verifier, window, cascade, training, transforms } =
        if options.objects()? < MANY_OBJECTS { FEW } else { MANY };
    let [scanner, verifier] = [scanner, verifier].map(|counts| {
        let [positives, negatives] = counts.map(|count| match options.effort {
            Effort::Quick => count / 4,
            Effort::Normal => count,
            Effort::Thorough => count * 2,
        });
        format!("positives = {positives}\nnegatives = {negatives}")
    });
    let (name, seed, inputs) = (toml::Value::from(options.name.as_str()), options.seed, options.inputs()?);
    Ok(format!(
        r#"name = {name}
seed = {seed}
choose = true

[detectors.{name}]
{inputs}training = {{ {training} }}

[detectors.{name}.scanner]
family = "cascade"
features = "coarse"
params = {{ {cascade} }}
window = 24
step = 3
{scanner}

[detectors.{name}.verifier]
family = "svm"
features = "fine"
params.c = 3
window = {window}
{verifier}

[features.coarse]
steps = [{{ channels = {{ shrink = 3, blur_cells = false, contrast_floor = 0.02 }} }}]

[features.fine]
steps = [
    {{ channels = {{ soft_cells = true, signed = true, orientations = 12, blur_pixels = false, blur_cells = false, contrast_floor = 0.02 }} }},
    {transforms},
]
"#
    ))
}

impl DetectorOptions {
    /// How many examples the rarest label has to learn from.
    fn objects(&self) -> Result<usize> {
        if let Some(boxes) = &self.boxes {
            let counts = audit_boxes(boxes)?.0.classes.into_iter().map(|class| class.train);
            return Ok(counts.filter(|count| *count > 0).min().unwrap_or(0));
        }
        self.crops.iter().map(|crops| Ok(Source::open(crops)?.pictures().len())).sum()
    }

    /// The lines that name the data.
    fn inputs(&self) -> Result<String> {
        let mut lines = String::new();
        for (key, path) in
            [("boxes", &self.boxes), ("crops", &self.crops), ("backgrounds", &self.backgrounds)]
        {
            let Some(path) = path else { continue };
            let path = std::path::absolute(path).at(path.display())?;
            lines += &format!("{key} = {}\n", toml::Value::from(&*path.to_string_lossy()));
        }
        lines.extend(self.label.as_deref().map(|label| format!("label = {}\n", toml::Value::from(label))));
        Ok(lines)
    }
}

//! The pipeline for pictures with boxes, or for crops and backgrounds.

use std::path::PathBuf;

use ocellus_core::{At, Result};
use ocellus_data::{Source, audit_boxes, peek};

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
    cascade: &'static str,
    training: &'static str,
    /// Whether the verifier's rows are cut to their principal components.
    compresses: bool,
}

/// From this many objects on, they cover most of what will be met.
const MANY_OBJECTS: usize = 1000;

/// Few objects need wider changes and a cascade that is slow to give up; more copies of them add little.
const FEW: Scale = Scale {
    scanner: [9000, 18_000],
    verifier: [3000, 4000],
    cascade: "rounds = 800, differences = 800, features_per_tree = 200, leniency = 0.5",
    training: "rounds = 2, million_windows = 4, rotate = 30",
    compresses: false,
};

/// Many examples leave many support vectors, which stay quick to compare with only if they are short.
const MANY: Scale = Scale {
    scanner: [40_000, 80_000],
    verifier: [12_000, 18_000],
    cascade: "learning_rate = 0.5, features_per_tree = 200, rows_per_tree = 6000, leniency = 0.12",
    training: "rounds = 3, million_windows = 45, rotate = 18, held_out = 0.12, doubts = 40",
    compresses: true,
};

/// How the verifier looks at a window.
struct Look {
    window: usize,
    cell: usize,
}

/// Typical objects below this size, in pixels, have no detail for a larger window.
const SMALL_OBJECT: f32 = 48.0;
const SMALL: Look = Look { window: 40, cell: 4 };
const LARGE: Look = Look { window: 60, cell: 6 };
/// The size of crops is judged on so many.
const MEASURED_CROPS: usize = 100;

/// The text of a pipeline that trains a detector.
pub fn detector(options: &DetectorOptions) -> Result<String> {
    let (objects, sizes) = options.objects()?;
    let Scale { scanner, verifier, cascade, training, compresses } =
        if objects < MANY_OBJECTS { FEW } else { MANY };
    let is_small = 2 * sizes.iter().filter(|size| **size < SMALL_OBJECT).count() > sizes.len();
    let Look { window, cell } = if is_small { SMALL } else { LARGE };
    let compression = if compresses { ", { pca = 320 }" } else { "" };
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
step = {cell}
{verifier}

[features.coarse]
steps = [{{ channels = {{ shrink = 3, blur_cells = false, contrast_floor = 0.02 }} }}]

[features.fine]
steps = [
    {{ channels = {{ shrink = {cell}, soft_cells = true, signed = true, orientations = 12, blur_pixels = false, blur_cells = false, contrast_floor = 0.02 }} }},
    "sqrt", "balance"{compression},
]
"#
    ))
}

impl DetectorOptions {
    /// How many examples the rarest label has to learn from, and the sizes of some training objects.
    fn objects(&self) -> Result<(usize, Vec<f32>)> {
        if let Some(boxes) = &self.boxes {
            let (audit, set) = audit_boxes(boxes)?;
            let counts = audit.classes.into_iter().map(|class| class.train).filter(|count| *count > 0);
            let sizes = set
                .dataset
                .train
                .iter()
                .flat_map(|sample| &sample.boxes)
                .filter(|it| !it.ignored)
                .map(|it| it.rect.size());
            return Ok((counts.min().unwrap_or(0), sizes.collect()));
        }
        let Some(crops) = self.crops.as_deref().map(Source::open).transpose()? else {
            return Ok((0, Vec::new()));
        };
        let count = crops.pictures().len();
        let measured = crops.pictures().iter().step_by(count.div_ceil(MEASURED_CROPS).max(1));
        let shapes = measured.filter_map(|path| peek(&crops.read(path).ok()?).ok());
        Ok((count, shapes.map(|shape| ((shape.width * shape.height) as f32).sqrt()).collect()))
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

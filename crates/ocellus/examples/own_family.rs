//! A model family of your own, in a pipeline beside the built-in ones: nearest shrunken centroid.

use ocellus::artifact::{pack, unpack};
use ocellus::core::{Component, Family, Model, Params, Part, Scores, Training, params};
use ocellus::ndarray::{Array2, ArrayView2, Axis};
use ocellus::{Error, Options, Result};
use schemars::{JsonSchema, Schema, schema_for};
use serde::{Deserialize, Serialize};

struct Centroid;

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
struct Settings {
    /// How far each class's mean is drawn towards the mean of all rows, feature by feature.
    shrinkage: f32,
}

#[derive(Serialize, Deserialize)]
struct Centroids {
    means: Array2<f32>,
    log_priors: Vec<f32>,
}

impl Component for Centroid {
    fn name(&self) -> &'static str {
        "centroid"
    }

    fn schema(&self) -> Schema {
        schema_for!(Settings)
    }

    fn check(&self, params: &Params) -> Result<()> {
        Error::require(params.parse::<Settings>()?.shrinkage >= 0.0, "shrinkage", "at least 0")
    }
}

impl Family for Centroid {
    fn fit(&self, params: &Params, train: &Training) -> Result<Box<dyn Model>> {
        let Settings { shrinkage } = params.parse()?;
        let overall = train.rows.mean_axis(Axis(0)).expect("there are rows");
        let mut offsets = Array2::zeros((train.classes, train.rows.ncols()));
        let mut totals = vec![1e-20; train.classes];
        for ((row, label), &weight) in train.rows.outer_iter().zip(train.labels).zip(train.weights) {
            offsets.row_mut(label.index()).scaled_add(weight, &(&row - &overall));
            totals[label.index()] += weight;
        }
        for (mut offset, total) in offsets.outer_iter_mut().zip(&totals) {
            offset.mapv_inplace(|sum| (sum.abs() / total - shrinkage).max(0.0).copysign(sum));
        }
        let log_priors = totals.iter().map(|total| total.ln()).collect();
        Ok(Box::new(Centroids { means: offsets + overall, log_priors }))
    }

    fn load(&self, part: &Part) -> Result<Box<dyn Model>> {
        Ok(Box::new(unpack::<Centroids>(part, 1)?))
    }

    fn trial_candidates(&self) -> Vec<Params> {
        vec![params! {}, params! { "shrinkage": 0.1 }]
    }
}

impl Model for Centroids {
    fn scores(&self, rows: ArrayView2<f32>) -> Result<Scores> {
        Ok(Scores::from_shape_fn((rows.nrows(), self.means.nrows()), |(row, class)| {
            self.log_priors[class] - (&rows.row(row) - &self.means.row(class)).pow2().sum() / 2.0
        }))
    }

    fn save(&self) -> Part {
        pack("centroid", 1, self)
    }
}

fn main() -> Result<()> {
    let folder = tempfile::tempdir().map_err(Error::new)?;
    ocellus::sample::write(folder.path())?;
    let model =
        r#"models.mine={ family = "centroid", features = "pixels", params.shrinkage = [0, 0.1, 0.3] }"#;
    let (out, store) = (Some(folder.path().join("out")), folder.path().join("store"));
    let options = Options { set: vec![model.into()], out, store, ..Options::default() };
    let registry = ocellus::registry().with_family(Centroid);
    for (name, model) in ocellus::open(folder.path().join("pipeline.toml"), registry, options)?.run()?.models
    {
        println!("{name}: {} scores {:.3}", model.best.params, model.best.cv_score.unwrap_or_default());
    }
    Ok(())
}

#[test]
fn conforms_and_runs_in_a_pipeline() {
    ocellus::conformance::check(&Centroid);
    main().unwrap();
}

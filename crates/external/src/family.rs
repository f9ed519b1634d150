//! A command as a model family: one call to fit, and one to predict.

use ndarray::{Array1, ArrayView1, ArrayView2};
use ocellus_artifact::{pack, unpack};
use ocellus_core::{Family, Model, Params, Part, Result, Scores, Training};
use serde::{Deserialize, Serialize};

use crate::program::Program;
use crate::{Commands, NAME, VERSION};

/// Scores are logarithms, and have to be finite.
const LEAST_PROBABILITY: f32 = 1e-12;

struct Outside {
    program: Program,
    fitted: Fitted,
}

#[derive(Serialize, Deserialize)]
struct Fitted {
    params: Params,
    classes: usize,
    /// Whatever the command wrote.
    #[serde(with = "serde_bytes")]
    model: Vec<u8>,
}

impl Family for Commands {
    fn fit(&self, params: &Params, train: &Training) -> Result<Box<dyn Model>> {
        let program = self.program(params)?;
        let call = program.call()?;
        call.write_array("x.npy", &train.rows)?;
        let labels: Array1<_> = train.labels.iter().map(|label| i64::from(label.0)).collect();
        call.write_array("y.npy", &labels)?;
        call.write_array("weights.npy", &ArrayView1::from(train.weights))?;
        let task = serde_json::json!({ "classes": train.classes, "seed": train.seed });
        call.write("task.json", task.to_string().as_bytes())?;
        call.run("fit")?;
        let fitted = Fitted { params: params.clone(), classes: train.classes, model: call.read("model")? };
        Ok(Box::new(Outside { program: program.clone(), fitted }))
    }

    fn load(&self, part: &Part) -> Result<Box<dyn Model>> {
        let fitted: Fitted = unpack(part, VERSION)?;
        Ok(Box::new(Outside { program: self.program(&fitted.params)?, fitted }))
    }
}

impl Model for Outside {
    fn scores(&self, rows: ArrayView2<f32>) -> Result<Scores> {
        let call = self.program.call()?;
        call.write("model", &self.fitted.model)?;
        call.write_array("x.npy", &rows)?;
        call.run("predict")?;
        let probabilities = call.read_table("probabilities.npy", rows.nrows(), Some(self.fitted.classes))?;
        Ok(probabilities.mapv(|probability| probability.max(LEAST_PROBABILITY).ln()))
    }

    fn save(&self) -> Part {
        pack(NAME, VERSION, &self.fitted)
    }
}

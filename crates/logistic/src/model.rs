//! A fitted regression and its scoring.

use ndarray::ArrayView2;
use ocellus_artifact::{Floats, pack, stored, unpack};
use ocellus_core::{Error, Explanation, LearningError, Model, Part, Result, Scores, Value};

use crate::linear::forward;

pub const NAME: &str = "logistic";
const VERSION: u32 = 1;
/// How far below the best class a class without training rows is scored.
const ABSENT: f32 = 30.0;

pub struct Regression {
    pub classes: usize,
    pub features: usize,
    /// The classes that have weights and a bias.
    pub outputs: Vec<usize>,
    /// The class that always scores zero. Any class that is neither had no training rows.
    pub reference: Option<usize>,
    /// By output and feature.
    pub weights: Floats,
    pub bias: Vec<f32>,
    /// The objective before each step of `descent`.
    pub costs: Vec<f64>,
}
stored! { Regression {
    classes: usize, features: usize, outputs: Vec<usize>, reference: Option<usize>, weights: Floats,
    bias: Vec<f32>, costs: Vec<f64>,
} }

impl Regression {
    pub fn load(part: &Part) -> Result<Self> {
        let model: Self = unpack(part, VERSION)?;
        let is_whole = model.outputs.len().checked_mul(model.features) == Some(model.weights.0.len())
            && model.bias.len() == model.outputs.len()
            && model.outputs.iter().chain(&model.reference).all(|&class| class < model.classes);
        is_whole.then_some(model).ok_or_else(|| part.damaged())
    }

    fn weights(&self) -> ArrayView2<'_, f32> {
        ArrayView2::from_shape((self.outputs.len(), self.features), &self.weights.0)
            .expect("checked on loading")
    }

    /// The weights of each class, or of two classes only the second's.
    fn maps(&self) -> Vec<Vec<f32>> {
        let mut maps = vec![vec![0.0; self.features]; self.classes];
        let rows = self.outputs.iter().zip(self.weights().into_outer_iter());
        rows.for_each(|(&class, weights)| maps[class] = weights.to_vec());
        maps.split_off(usize::from(self.classes == 2))
    }
}

impl Model for Regression {
    fn scores(&self, rows: ArrayView2<f32>) -> Result<Scores> {
        (rows.ncols() == self.features)
            .ok_or(LearningError::OtherFeatures { found: rows.ncols(), wanted: self.features })?;
        let margins = forward(self.weights(), rows);
        let mut scores = Scores::zeros((rows.nrows(), self.classes));
        for (mut scores, margins) in scores.rows_mut().into_iter().zip(margins.columns()) {
            let learned = margins.iter().zip(&self.bias).map(|(margin, bias)| margin + bias);
            let known =
                self.outputs.iter().copied().zip(learned).chain(self.reference.map(|class| (class, 0.0)));
            scores.fill(known.clone().fold(f32::MIN, |best, (_, score)| best.max(score)) - ABSENT);
            known.for_each(|(class, score)| scores[class] = score);
        }
        scores.iter().all(|score| score.is_finite()).then_some(scores).ok_or_else(overflow)
    }

    fn save(&self) -> Part {
        pack(NAME, VERSION, self)
    }

    fn export<'g>(&self, rows: Value<'g>) -> Result<Value<'g>> {
        let learned = rows.dot(rows.graph.table(self.weights().t())) + rows.graph.floats(&self.bias);
        let zero = self.reference.map(|_| rows.slice(1, 0..1) * 0.0);
        let known = Value::concat(&Vec::from_iter([learned].into_iter().chain(zero)), 1);
        let all = Value::concat(&[known, known.reduce("ReduceMax", 1).unsqueeze(1) - ABSENT], 1);
        let order = Vec::from_iter(self.outputs.iter().copied().chain(self.reference));
        let column = |class| order.iter().position(|&it| it == class).unwrap_or(order.len());
        Ok(all.gather(1, rows.graph.indices((0..self.classes).map(column))))
    }

    fn explain(&self) -> Vec<Explanation> {
        let used = self.weights.0.iter().filter(|&&weight| weight != 0.0).count();
        let mut explanations = vec![
            Explanation::Fact { name: "Non-zero weights".to_owned(), value: used as f64 },
            Explanation::FeatureMaps { title: "Weights".to_owned(), maps: self.maps() },
        ];
        if !self.costs.is_empty() {
            explanations.push(Explanation::Descent { title: "Cost".to_owned(), values: self.costs.clone() });
        }
        explanations
    }
}

pub fn overflow() -> Error {
    LearningError::Overflow { what: "regression".into(), settings: "`learning_rate`" }.into()
}

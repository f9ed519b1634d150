//! A classifier as nodes of a graph. Its batch is the views of one picture.

use ocellus_core::{Result, Value};
use ocellus_picture::byte_steps;
use ocellus_picture::export::prepare;

use crate::{Calibrated, Chain, Classifier, Head, View};

impl Classifier {
    /// The probabilities that [`predict`](Self::predict) gives.
    pub fn export<'g>(&self, picture: Value<'g>) -> Result<Value<'g>> {
        let (mut each, mut familiarity) = (Vec::new(), picture.graph.scalar(1.0));
        for member in &self.members {
            let rows = member.chain.export(picture, &member.views)?;
            for Calibrated { model, sharpness } in &member.models {
                each.push((model.export(rows)?.reduce("ReduceMean", 0) * *sharpness as f32).unary("Softmax"));
            }
            familiarity = member.familiarity.as_ref().map_or(familiarity, |it| it.export(rows.at(0, 0)));
        }
        let even = (-familiarity + 1.0) / self.decision.classes.len() as f32;
        Ok(Value::stack(&each).reduce("ReduceMean", 1) * familiarity + even)
    }
}

impl Chain {
    fn export<'g>(&self, picture: Value<'g>, views: &[View]) -> Result<Value<'g>> {
        let rows = match &self.head {
            Head::Leaf(leaf) => {
                let (loading, rest) = byte_steps(&leaf.prepare);
                let view =
                    |view: &View| Ok(prepare(view.export(prepare(picture, loading), leaf.shape)?, rest));
                leaf.extractor
                    .export(Value::concat(&views.iter().map(view).collect::<Result<Vec<_>>>()?, 0))?
            }
            Head::Concat(parts) => Value::concat(
                &parts.iter().map(|part| part.export(picture, views)).collect::<Result<Vec<_>>>()?,
                1,
            ),
        };
        self.transforms.iter().try_fold(rows, |rows, transform| transform.export(rows))
    }
}

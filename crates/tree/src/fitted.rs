//! What a tree family keeps of a fit.

use std::ops::Range;

use ndarray::{Array2, ArrayView2};
use ocellus_artifact::{pack, unpack};
use ocellus_core::{Explanation, Model, Part, Result, Scores, Value, scores_from_margins};

use crate::Ensemble;

const VERSION: u32 = 1;

/// A fitted model of a tree family: an ensemble with one output per class, or for two classes a single one in favour
/// of the second.
pub struct TreeModel {
    pub kind: Kind,
    pub ensemble: Ensemble,
    pub importances: Vec<f32>,
}

/// What sets one family's models apart.
#[derive(Clone, Copy)]
pub struct Kind {
    pub name: &'static str,
    /// How the importances are defined.
    pub importance: &'static str,
    /// From the summed outputs of so many trees.
    pub scores: fn(Array2<f32>, usize) -> Scores,
    /// The same as nodes of a graph.
    pub export: for<'g> fn(Value<'g>, &Ensemble) -> Value<'g>,
}

impl Kind {
    pub fn load(self, part: &Part) -> Result<Box<dyn Model>> {
        let (ensemble, importances): (Ensemble, _) = unpack(part, VERSION)?;
        ensemble.is_sound().ok_or_else(|| part.damaged())?;
        Ok(Box::new(TreeModel { kind: self, ensemble, importances }))
    }
}

impl TreeModel {
    /// The model with only these of its trees, if it has them.
    pub fn with_trees(&self, trees: Range<usize>) -> Option<Self> {
        let Ensemble { features, start, members } = &self.ensemble;
        let members = members.get(trees)?.to_vec();
        let ensemble = Ensemble { features: *features, start: start.clone(), members };
        Some(Self { kind: self.kind, ensemble, importances: self.importances.clone() })
    }
}

impl Model for TreeModel {
    fn scores(&self, rows: ArrayView2<f32>) -> Result<Scores> {
        Ok((self.kind.scores)(self.ensemble.sums(rows)?, self.ensemble.members.len()))
    }

    fn save(&self) -> Part {
        pack(self.kind.name, VERSION, &(&self.ensemble, &self.importances))
    }

    fn export<'g>(&self, rows: Value<'g>) -> Result<Value<'g>> {
        Ok((self.kind.export)(self.ensemble.export(rows), &self.ensemble))
    }

    fn explain(&self) -> Vec<Explanation> {
        let (members, measure) = (&self.ensemble.members, self.kind.importance);
        let leaves: usize = members.iter().map(|member| member.tree.leaf_count()).sum();
        vec![
            Explanation::FeatureMaps {
                title: format!("Feature importance ({measure})"),
                maps: vec![self.importances.clone()],
            },
            Explanation::Fact { name: "trees".into(), value: members.len() as f64 },
            Explanation::Fact { name: "leaves".into(), value: leaves as f64 },
        ]
    }
}

/// Scores from outputs that are log-probabilities, or log-odds where there is only one.
pub fn scores_from_outputs(outputs: Array2<f32>) -> Scores {
    match outputs.as_slice() {
        Some(margins) if outputs.ncols() == 1 => scores_from_margins(margins),
        _ => outputs,
    }
}

/// The same as nodes of a graph.
pub fn export_outputs<'g>(outputs: Value<'g>, ensemble: &Ensemble) -> Value<'g> {
    if ensemble.start.len() == 1 { outputs.scores_from_margins() } else { outputs }
}

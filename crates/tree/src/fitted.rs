//! What a tree family keeps of a fit.

use ndarray::Array2;
use ocellus_core::{Explanation, Scores, scores_from_margins};
use serde::{Deserialize, Serialize};

use crate::Ensemble;

/// An ensemble with one output per class, or for two classes a single one in favour of the second.
#[derive(Serialize, Deserialize)]
pub struct Fitted {
    pub ensemble: Ensemble,
    pub importances: Vec<f32>,
}

impl Fitted {
    /// `measure` says how the importances were defined.
    pub fn explain(&self, measure: &str) -> Vec<Explanation> {
        let members = &self.ensemble.members;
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

//! The figure that a search maximises.

use ocellus_core::{ClassId, Scores, most_probable, probabilities};
use ocellus_metrics::{Outcomes, accuracy, balanced_accuracy, confusion, f1};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::fit_sharpness;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Scoring {
    #[default]
    Accuracy,
    BalancedAccuracy,
    F1,
    RocAuc,
    /// Reported with its sign turned, so that higher is better.
    LogLoss,
}

impl Scoring {
    /// The name in a pipeline file.
    pub fn name(self) -> String {
        serde_json::json!(self).as_str().unwrap_or_default().to_owned()
    }

    /// One fold's score. `calibrate` says that the model's scores will be sharpened before use.
    pub fn score(
        self,
        scores: &Scores,
        truth: &[ClassId],
        positive: Option<ClassId>,
        calibrate: bool,
    ) -> f64 {
        let cells = || confusion(truth, scores.rows().into_iter().map(most_probable), scores.ncols());
        let of_probabilities = |sharpness: f64, figure: fn(&Outcomes) -> f64| {
            let probabilities = probabilities(scores, sharpness);
            figure(&Outcomes {
                truth,
                labels: &[],
                groups: &[],
                probabilities: probabilities.view(),
                positive,
            })
        };
        match self {
            Self::Accuracy => accuracy(&cells()),
            Self::BalancedAccuracy => balanced_accuracy(&cells()),
            Self::F1 => f1(&cells(), positive),
            Self::RocAuc => of_probabilities(1.0, |outcomes| outcomes.roc_auc().unwrap_or(0.5)),
            Self::LogLoss => {
                let sharpness = if calibrate { fit_sharpness(scores, truth) } else { 1.0 };
                of_probabilities(sharpness, |outcomes| -outcomes.log_loss())
            }
        }
    }
}

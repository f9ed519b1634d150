//! What was found of a fault finder.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use crate::GroupSummary;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct AnomalyResults {
    /// Absent when a saved model is evaluated.
    pub training: Option<AnomalyTraining>,
    /// On the test pictures that the model never saw.
    pub test: Option<AnomalyMetrics>,
    /// On those of them that are not related to a training picture either, if some are.
    pub test_unseen: Option<AnomalyMetrics>,
    pub groups: GroupSummary,
    pub advice: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct AnomalyTraining {
    /// The share of good pictures that the threshold is meant to let pass for anomalous.
    pub false_alarm_rate: f64,
    /// Each size at which a picture is seen, with the number of good patches that the model keeps of it.
    pub sizes: Vec<(u32, usize)>,
    /// The anomaly of each training picture when its group is left out, in rising order.
    pub held_out: Vec<f64>,
    pub suspects: usize,
}

/// How well anomalies tell faulty pictures from good ones. A figure is absent without the pictures that it needs.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct AnomalyMetrics {
    pub roc_auc: Option<f64>,
    /// Over the pixels of the good pictures, and of the faulty ones that have a mask.
    pub pixel_roc_auc: Option<f64>,
    /// These two are at the threshold.
    pub recall: Option<f64>,
    pub false_alarm_rate: Option<f64>,
    /// 95% confidence intervals of `roc_auc`, `recall` and `false_alarm_rate`.
    pub intervals: IndexMap<String, [f64; 2]>,
    pub by_kind: IndexMap<String, KindMetrics>,
    /// The anomalies of the good and of the faulty pictures, in rising order.
    pub good: Vec<f64>,
    pub faulty: Vec<f64>,
}

/// Of one kind of fault.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct KindMetrics {
    pub pictures: usize,
    pub recall: f64,
    pub recall_interval: [f64; 2],
    /// Against the good pictures.
    pub roc_auc: Option<f64>,
}

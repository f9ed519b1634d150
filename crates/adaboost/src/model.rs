//! A fitted AdaBoost ensemble: its trees' votes add up to log-probabilities.

use ocellus_tree::{Kind, export_outputs, scores_from_outputs};

pub const KIND: Kind = Kind {
    name: "adaboost",
    importance: "share of the decrease in Gini impurity",
    scores: |sums, _| scores_from_outputs(sums),
    export: export_outputs,
};

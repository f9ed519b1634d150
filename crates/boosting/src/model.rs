//! Fitted boosted trees: their leaves add up to log-probabilities.

use ocellus_tree::{Kind, export_outputs, scores_from_outputs};

pub const KIND: Kind = Kind {
    name: "boosting",
    importance: "mean gain per split",
    scores: |sums, _| scores_from_outputs(sums),
    export: export_outputs,
};

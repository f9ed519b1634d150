use ndarray::Array2;
use ocellus_core::{ClassId, Explanation, Family, Training, params};

use crate::ADABOOST;

#[test]
fn conforms() {
    ocellus_conformance::check(&ADABOOST);
}

#[test]
fn boosting_ends_at_a_tree_without_mistakes() {
    let rows = Array2::from_shape_fn((4, 1), |(row, _)| row as f32);
    let labels = [0, 0, 1, 1].map(ClassId);
    let train =
        Training { rows: rows.view(), labels: &labels, weights: &[1.0; 4], classes: 2, seed: 0, memory: 0 };
    for variant in ["real", "discrete"] {
        let model = ADABOOST.fit(&params! { "variant": variant, "rounds": 1_000_000 }, &train).unwrap();
        assert_eq!(model.explain()[1], Explanation::Fact { name: "trees".into(), value: 1.0 });
        assert_eq!(model.scores(rows.view()).unwrap().column(1).signum().to_vec(), [-1.0, -1.0, 1.0, 1.0]);
    }
}

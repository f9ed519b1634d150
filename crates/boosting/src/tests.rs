use ndarray::Array2;
use ocellus_core::{ClassId, Family, Training, params};

use crate::BOOSTING;

#[test]
fn conforms() {
    ocellus_conformance::check(&BOOSTING);
}

#[test]
fn scores_stay_finite_with_nothing_to_hold_them_back() {
    let rows = Array2::from_shape_fn((60, 2), |(row, feature)| (row * (feature + 3) % 7) as f32);
    for classes in [2, 3] {
        let labels: Vec<_> = (0..60).map(|row| ClassId::new(row % classes)).collect();
        let train =
            Training { rows: rows.view(), labels: &labels, weights: &[1.0; 60], classes, seed: 0, memory: 0 };
        let reckless =
            params! { "learning_rate": 1000, "lambda": 0, "min_child_weight": 0, "subsample": 0.1 };
        let scores = BOOSTING.fit(&reckless, &train).unwrap().scores(rows.view()).unwrap();
        assert!(scores.iter().all(|score| score.is_finite()));
    }
}

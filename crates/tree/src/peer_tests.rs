//! Holds the three families to the probabilities and importances of scikit-learn and XGBoost.

use ndarray::{ArrayView2, s};
use ocellus_core::{ClassId, Explanation, Family, Params, Training, probabilities};
use serde::Deserialize;

#[derive(Deserialize)]
struct Problem {
    classes: usize,
    rows: Vec<f32>,
    labels: Vec<ClassId>,
    weights: Vec<f32>,
    cases: Vec<Case>,
}

#[derive(Deserialize)]
struct Case {
    family: String,
    params: Params,
    /// Of the first rows.
    probabilities: Vec<f64>,
    importances: Vec<f64>,
}

fn check(family: &dyn Family) {
    let problems: Vec<Problem> = serde_json::from_str(include_str!("../fixtures/peers.json")).unwrap();
    for Problem { classes, rows, labels, weights, cases } in &problems {
        let rows = ArrayView2::from_shape((labels.len(), rows.len() / labels.len()), rows).unwrap();
        let train = Training { rows, labels, weights, classes: *classes, seed: 0, memory: usize::MAX };
        let cases: Vec<_> = cases.iter().filter(|case| case.family == family.name()).collect();
        assert!(!cases.is_empty());
        for case in cases {
            let model = family.fit(&case.params, &train).unwrap();
            let scores = model.scores(rows.slice(s![..case.probabilities.len() / classes, ..])).unwrap();
            let Explanation::FeatureMaps { maps, .. } = &model.explain()[0] else { panic!("no importances") };
            let title = format!("{} on {classes} classes", case.params);
            assert_close(probabilities(&scores, 1.0), &case.probabilities, &title);
            assert_close(maps[0].iter().map(|&share| f64::from(share)), &case.importances, &title);
        }
    }
}

fn assert_close(ours: impl IntoIterator<Item = f64>, theirs: &[f64], title: &str) {
    let ours: Vec<_> = ours.into_iter().collect();
    let close = ours.len() == theirs.len() && ours.iter().zip(theirs).all(|(a, b)| (a - b).abs() < 1e-4);
    assert!(close, "{title}: {ours:.5?} is not {theirs:?}");
}

#[test]
fn adaboost_matches_scikit_learn() {
    check(&ocellus_adaboost::ADABOOST);
}

#[test]
fn boosting_matches_xgboost() {
    check(&ocellus_boosting::BOOSTING);
}

#[test]
fn forest_matches_scikit_learn() {
    check(&ocellus_forest::FOREST);
}

use ocellus_conformance::Fixture;
use ocellus_core::{Component, Explanation, Family, Model, Params, Training, params, probabilities};
use serde::Deserialize;

use crate::Logistic;
use crate::params::Settings;

#[derive(Deserialize)]
struct Minimum {
    params: Params,
    objective: f64,
    used: usize,
}

#[derive(Deserialize)]
struct Curve {
    params: Params,
    costs: Vec<f64>,
}

/// Tall and wide problems, in two classes and in three.
fn minima() -> Vec<Fixture<Minimum>> {
    serde_json::from_str(include_str!("../fixtures/minima.json")).unwrap()
}

fn descent() -> Fixture<Curve> {
    serde_json::from_str(include_str!("../fixtures/descent.json")).unwrap()
}

fn weights(model: &dyn Model) -> Vec<f32> {
    let Explanation::FeatureMaps { maps, .. } = &model.explain()[1] else {
        panic!("the weights come second")
    };
    maps.concat()
}

fn costs(params: &Params, train: &Training) -> Vec<f64> {
    let last = Logistic.fit(params, train).unwrap().explain().pop();
    let Some(Explanation::Descent { values, .. }) = last else { panic!("the costs come last") };
    values
}

fn objective(model: &dyn Model, params: &Params, train: &Training) -> f64 {
    let table = probabilities(&model.scores(train.rows).unwrap(), 1.0);
    let rows = table.rows().into_iter().zip(train.labels).zip(train.weights);
    let loss: f64 = rows.map(|((row, label), &weight)| -f64::from(weight) * row[label.index()].ln()).sum();
    let penalty = Settings::parse(params).unwrap().penalty();
    loss + weights(model).into_iter().map(|weight| penalty.of(weight.into())).sum::<f64>()
}

#[test]
fn conforms() {
    ocellus_conformance::check(&Logistic);
}

#[test]
fn auto_reaches_the_minimum_with_the_same_zeros_at_any_offset() {
    for (mut fixture, offset) in
        [0.0, 8.0].into_iter().flat_map(|offset| minima().into_iter().map(move |it| (it, offset)))
    {
        fixture.rows += offset;
        for Minimum { params, objective: least, used } in &fixture.cases {
            let title = format!("{params} on {:?} at {offset}", fixture.rows.dim());
            let model = Logistic.fit(params, &fixture.training()).unwrap();
            let reached = objective(&*model, params, &fixture.training());
            assert!((reached / least - 1.0).abs() < 1e-5, "{title}: {reached}, not {least}");
            assert_eq!(weights(&*model).iter().filter(|&&weight| weight != 0.0).count(), *used, "{title}");
        }
    }
}

#[test]
fn descent_follows_numpy_on_pixels_and_on_other_values() {
    for nudge in [0.0, 1e-6] {
        let mut fixture = descent();
        fixture.rows += nudge;
        let (ours, theirs) = (costs(&fixture.cases[0].params, &fixture.training()), &fixture.cases[0].costs);
        assert_eq!(ours.len(), theirs.len());
        assert!(ours.iter().zip(theirs).all(|(ours, theirs)| (ours - theirs).abs() < 1e-5), "{ours:?}");
    }
}

#[test]
fn clipping_bounds_the_cost_of_a_wild_descent() {
    let costs = costs(
        &params! { "solver": "descent", "learning_rate": 1e4, "iterations": 20 },
        &descent().training(),
    );
    assert!(costs.iter().any(|&cost| cost > 5.0) && costs.iter().all(|&cost| cost <= -1e-10_f64.ln()));
}

#[test]
fn separable_classes_need_no_penalty_even_with_a_constant_feature() {
    let (mut fixture, params) = (descent(), params! { "l2": 0 });
    fixture.rows.column_mut(3).fill(0.7);
    let model = Logistic.fit(&params, &fixture.training()).unwrap();
    assert!(objective(&*model, &params, &fixture.training()) < 1e-3);
}

#[test]
fn l2_is_one_unless_there_is_l1_or_descent() {
    let l2 = |params| Settings::parse(&params).unwrap().penalty().l2;
    assert_eq!([params! {}, params! { "l1": 2 }, params! { "solver": "descent" }].map(l2), [1.0, 0.0, 0.0]);
}

#[test]
fn a_senseless_setting_is_named() {
    for (params, key) in [
        (params! { "l1": -1 }, "l1"),
        (params! { "learning_rate": 0.1 }, "learning_rate"),
        (params! { "solver": "descent", "iterations": 0 }, "iterations"),
    ] {
        assert_eq!(Logistic.check(&params).unwrap_err().setting, [key]);
    }
}

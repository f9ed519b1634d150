use ndarray::{Array2, ArrayView2, s};
use ocellus_conformance::Fixture;
use ocellus_core::{ClassId, Component, Explanation, Family, Fold, Params, Scores, Training, params, random};
use rand::RngExt;
use serde::Deserialize;

use crate::{Coefficients, Kernel, Measure, Svm, pairs};

#[derive(Deserialize)]
struct Case {
    params: Params,
    /// Of the first few rows, by pair of classes.
    margins: Vec<Vec<f32>>,
    support: f64,
}

fn fixtures() -> Vec<Fixture<Case>> {
    serde_json::from_str(include_str!("../fixtures/margins.json")).unwrap()
}

/// Three overlapping classes, too large for any pair to be solved whole in a single fit.
fn large() -> Fixture<()> {
    let mut generator = random::generator(0, "large", 0);
    let value = |(row, feature)| generator.random_range(-1.0..1.0) + f32::from(feature % 3 == row % 3) * 0.6;
    let rows = Array2::from_shape_fn((1500, 9), value);
    let labels = (0..1500).map(|row| ClassId(row % 3)).collect();
    Fixture { rows, labels, weights: [0.5, 1.5].repeat(750), cases: Vec::new() }
}

fn fitted(svm: &Svm, params: &Params, train: &Training) -> Scores {
    svm.fit(params, train).unwrap().scores(train.rows).unwrap()
}

fn swept(group: &[Params], train: Training) -> Vec<Scores> {
    let (svm, fold, mut all) = (Svm::default(), Fold { train, held_out: train.rows }, Vec::new());
    svm.sweep(group, &fold, &svm.share(group, &fold).unwrap(), &mut |_, scores| all.push(scores)).unwrap();
    all
}

fn largest_gap(a: ArrayView2<f32>, b: &Scores) -> f32 {
    (&a - b).fold(0.0, |largest, gap| largest.max(gap.abs()))
}

#[test]
fn conforms() {
    ocellus_conformance::check(&Svm::default());
}

#[test]
fn margins_and_support_vectors_are_those_of_libsvm() {
    for fixture in fixtures() {
        let train = fixture.training();
        for Case { params, margins, support } in &fixture.cases {
            let margins =
                Array2::from_shape_vec((margins.len(), margins[0].len()), margins.concat()).unwrap();
            let model = Svm::default().fit(params, &train).unwrap();
            let scores = model.scores(train.rows.slice(s![..margins.ncols(), ..])).unwrap();
            let gap = largest_gap(scores.view(), &pairs::scores(margins.view(), train.classes));
            assert!(gap < 0.01, "{params} is off by {gap}");
            let Explanation::Fact { value, .. } = model.explain()[0] else { panic!("the count comes first") };
            assert!((value - support).abs() <= 1.0, "{params} has {value} support vectors, not {support}");
        }
    }
}

#[test]
fn working_sets_and_warm_starts_reach_the_same_solutions() {
    let problem = large();
    let path = [0.02, 0.1, 1.0, 20.0].map(|c| params! { "c": c });
    for (params, whole) in path.iter().zip(swept(&path, problem.training())) {
        let gap = largest_gap(whole.view(), &fitted(&Svm::default(), params, &problem.training()));
        assert!(gap < 0.02, "{params} is off by {gap}");
    }
}

#[test]
fn the_memory_budget_changes_no_bit() {
    let (problem, params) = (large(), params! { "c": 3.0 });
    let ample = (
        fitted(&Svm::default(), &params, &problem.training()),
        swept(std::slice::from_ref(&params), problem.training()),
    );
    for memory in [0, 4 << 20] {
        let train = Training { memory, ..problem.training() };
        assert_eq!(
            (fitted(&Svm::default(), &params, &train), swept(std::slice::from_ref(&params), train)),
            ample
        );
    }
}

#[test]
fn relative_gamma_is_blind_to_the_features_unit() {
    let (mut problem, params) = (large(), params! { "relative_gamma": 2.0 });
    let scale = 1.0 / (9.0 * f64::from(problem.rows.var(0.0)));
    let absolute = fitted(&Svm::default(), &params! { "gamma": 2.0 * scale }, &problem.training());
    problem.rows.mapv_inplace(|value| 300.0 * value + 5000.0);
    assert!(largest_gap(absolute.view(), &fitted(&Svm::default(), &params, &problem.training())) < 0.01);
}

struct SlowLaplacian;

impl Kernel for SlowLaplacian {
    fn name(&self) -> &'static str {
        "slow"
    }

    fn measure(&self) -> Measure {
        Measure::Custom(|x, z| x.iter().zip(z).map(|(x, z)| (x - z).abs()).sum())
    }

    fn apply(&self, coefficients: Coefficients, measures: &[f32], values: &mut [f32]) {
        values
            .iter_mut()
            .zip(measures)
            .for_each(|(value, l1)| *value = (-coefficients.gamma as f32 * l1).exp());
    }
}

#[test]
fn a_users_kernel_fits_and_loads_only_where_it_is_offered() {
    let (svm, fixtures) = (Svm::default().with_kernel(SlowLaplacian), fixtures());
    let train = fixtures[1].training();
    let part = svm.fit(&params! { "kernel": "slow" }, &train).unwrap().save();
    let scores = svm.load(&part).unwrap().scores(train.rows).unwrap();
    assert!(largest_gap(scores.view(), &fitted(&svm, &params! { "kernel": "laplacian" }, &train)) < 0.01);
    assert!(Svm::default().load(&part).err().unwrap().cause.contains("unknown kernel `slow`"));
}

#[test]
fn a_senseless_setting_is_named() {
    for (params, key) in [
        (params! { "c": 0 }, "c"),
        (params! { "gamma": -1 }, "gamma"),
        (params! { "gamma": "auto" }, "gamma"),
        (params! { "gamma": 1, "relative_gamma": 1 }, "relative_gamma"),
        (params! { "degree": 0 }, "degree"),
        (params! { "kernel": "rfb" }, "kernel"),
    ] {
        assert_eq!(Svm::default().check(&params).unwrap_err().setting, [key]);
    }
}

#[test]
fn an_overflowing_kernel_is_an_error() {
    let params = params! { "kernel": "poly", "gamma": 1e6, "degree": 9 };
    assert!(Svm::default().fit(&params, &large().training()).err().unwrap().cause.contains("overflow"));
}

#[test]
fn rounded_support_vectors_keep_the_labels_where_one_feature_dwarfs_the_others() {
    let mut fixture = large();
    fixture.rows.column_mut(0).mapv_inplace(|value| value * 8.0);
    let accuracy = |params: Params| {
        let scores = fitted(&Svm::default(), &params.with("c", 100), &fixture.training());
        let is_right = |(scores, label): (ndarray::ArrayView1<f32>, &ClassId)| {
            scores.iter().all(|&score| score <= scores[label.index()])
        };
        scores.outer_iter().zip(&fixture.labels).filter(|&it| is_right(it)).count() as f64 / 1500.0
    };
    let (exact, rounded) = (accuracy(params! {}), accuracy(params! { "bits": 6 }));
    assert!(exact > 0.7 && rounded > exact - 0.015, "{rounded} against {exact}");
}

use ndarray::Array2;
use ocellus_core::{ClassId, Family, Fold, Params, Training, params, random};
use rand::RngExt;

use crate::FOREST;
use crate::params::ForestParams;

#[test]
fn conforms() {
    ocellus_conformance::check(&FOREST);
}

#[test]
fn a_sweep_gives_exactly_what_separate_fits_do() {
    let mut generator = random::generator(0, "forest test", 0);
    let rows = Array2::from_shape_fn((300, 9), |_| generator.random_range(0..40) as f32);
    let label = |row: usize| usize::from(rows[[row, 0]] + generator.random_range(0.0..40.0) > 40.0);
    let labels: Vec<_> = (0..300).map(label).map(ClassId::new).collect();
    let train =
        Training { rows: rows.view(), labels: &labels, weights: &[1.0; 300], classes: 2, seed: 3, memory: 0 };
    let fold = Fold { train, held_out: rows.view() };
    let draw = |_| {
        params! {
            "trees": generator.random_range(1..8),
            "max_depth": generator.random_range(1..9),
            "min_samples_split": generator.random_range(0.0..0.2),
            "min_samples_leaf": generator.random_range(0.0..0.6_f64).powi(2),
        }
    };
    let candidates: Vec<_> = (0..100).map(draw).collect();
    let (shared, mut scored) = (FOREST.share(&candidates, &fold).unwrap(), 0);
    let mut sink = |index: usize, scores| {
        assert_eq!(Ok(scores), FOREST.fit(&candidates[index], &train).unwrap().scores(fold.held_out));
        scored += 1;
    };
    FOREST.sweep(&candidates, &fold, &shared, &mut sink).unwrap();
    assert_eq!(scored, 100);
    assert_eq!(FOREST.groups(&candidates).len(), 8);
}

#[test]
fn a_whole_number_is_a_count_and_a_fraction_a_share() {
    let min_leaf = |amount: f64| {
        ForestParams::read(&params! { "min_samples_leaf": amount }).map(|read| read.limits(1001).min_leaf)
    };
    assert_eq!([0.0, 0.1, 1.0, 7.0].map(min_leaf), [1, 101, 1, 7].map(Ok));
    assert_eq!(min_leaf(2.5).unwrap_err().setting, ["min_samples_leaf"]);

    let features = |params: Params| ForestParams::read(&params).unwrap().max_features.out_of(361);
    let settings = [
        params! {},
        params! { "max_features": 1 },
        params! { "max_features": 1.0 },
        params! { "max_features": "log2" },
    ];
    assert_eq!(settings.map(features), [19, 1, 361, 8]);
}

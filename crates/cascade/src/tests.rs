use ndarray::{Array2, Array3, ArrayView2};
use ocellus_core::random::generator;
use ocellus_core::{ClassId, Family, Model, Params, Training, Windows, most_probable, params};
use rand::RngExt;

use crate::Cascade;

#[test]
fn conforms() {
    ocellus_conformance::check(&Cascade);
}

fn fit(params: &Params, rows: ArrayView2<f32>, labels: &[ClassId]) -> Box<dyn Model> {
    let weights = vec![1.0; labels.len()];
    let train = Training { rows, labels, weights: &weights, classes: 2, seed: 1, memory: usize::MAX };
    Cascade.fit(params, &train).unwrap()
}

#[test]
fn a_difference_sees_through_lighting() {
    let mut random = generator(0, "test", 0);
    let lights: Vec<f32> = (0..400).map(|_| random.random_range(0.0..100.0)).collect();
    let rows =
        Array2::from_shape_fn((400, 2), |(row, column)| lights[row] + (row % 2 * column) as f32 / 10.0);
    let labels: Vec<_> = (0..400).map(|row| ClassId(row % 2)).collect();
    let right = |differences: usize| {
        let model =
            fit(&params! { "rounds": 1, "max_depth": 1, "differences": differences }, rows.view(), &labels);
        let scores = model.scores(rows.view()).unwrap();
        scores.rows().into_iter().zip(&labels).filter(|(row, label)| most_probable(*row) == **label).count()
    };
    assert_eq!(right(10), 400);
    assert!(right(0) < 250);
}

#[test]
fn sifting_keeps_the_positive_windows_with_their_plain_scores_and_drops_most_others() {
    let mut random = generator(0, "test", 0);
    let windows = Windows::new(Array3::from_shape_simple_fn((2, 30, 41), || random.random()), [3, 2], 1);
    let places: Vec<_> = (0..windows.down).flat_map(|y| (0..windows.across).map(move |x| (x, y))).collect();
    let values = places.iter().flat_map(|&(x, y)| windows.row(x, y)).collect();
    let rows = Array2::from_shape_vec((27 * 37, 12), values).unwrap();
    let labels: Vec<_> = rows.rows().into_iter().map(|row| ClassId((row[1] + row[9] > 1.5).into())).collect();
    for depth in 1..=5 {
        let model = fit(&params! { "rounds": 100, "max_depth": depth, "miss_rate": 0 }, rows.view(), &labels);
        let (hits, scores) = (model.sift(&windows).unwrap(), model.scores(rows.view()).unwrap());
        assert!(hits.iter().all(|hit| hit.margin == scores[[hit.y * windows.across + hit.x, 1]]));
        let positive = scores.column(1).iter().filter(|score| **score > 0.0).count();
        assert_eq!(hits.iter().filter(|hit| hit.margin > 0.0).count(), positive);
        assert!(positive > 100 && hits.len() < places.len() / 2, "{positive}, {}", hits.len());
    }
}

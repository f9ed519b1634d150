use ndarray::{Array2, Axis, array};
use ocellus_core::{Params, params, random};
use rand::RngExt;

use super::{assert_close, registry, transform};
use crate::planar::flat;

fn uniform(rows: usize, columns: usize) -> Array2<f32> {
    let mut generator = random::generator(1, "rows", rows as u64);
    Array2::from_shape_simple_fn((rows, columns), || generator.random_range(-1.0..1.0))
}

#[test]
fn a_saved_transform_gives_the_same_finite_rows_whatever_it_was_fitted_to() {
    for kind in registry().transforms {
        for training in [uniform(20, 6), uniform(1, 6), Array2::zeros((4, 6))] {
            let fitted = kind.fit(&Params::default(), training.view(), 1).unwrap();
            let rows = fitted.apply(uniform(3, 6));
            assert!(rows.iter().all(|value| value.is_finite()), "{}", kind.name());
            assert_eq!(kind.load(&fitted.save()).unwrap().apply(uniform(3, 6)), rows, "{}", kind.name());
        }
    }
}

#[test]
fn balance_makes_the_variances_add_up_to_the_weight() {
    let rows = uniform(50, 7) * 30.0;
    let balanced = transform("balance", &params! { "weight": 0.5 }, rows.view(), &rows);
    assert_close(&[balanced.var_axis(Axis(0), 0.0).sum()], &[0.5], 1e-5, "total variance");
}

#[test]
fn the_square_root_keeps_the_sign() {
    let rows = array![[4.0, -9.0, 0.0]];
    assert_eq!(transform("sqrt", &Params::default(), rows.view(), &rows), array![[2.0, -3.0, 0.0]]);
}

#[test]
fn components_of_wide_rows_are_uncorrelated_and_keep_the_variance() {
    for count in [12, 200] {
        let rows = uniform(count, 8).dot(&uniform(8, 700)) + uniform(count, 700) * 0.01;
        let [plain, white] = [false, true].map(|whiten| {
            transform("pca", &params! { "components": 8, "whiten": whiten }, rows.view(), &rows)
        });
        let kept = plain.var_axis(Axis(0), 0.0).sum() / rows.var_axis(Axis(0), 0.0).sum();
        assert_close(&[kept], &[1.0], 1e-3, "share of the variance");
        let covariance = white.t().dot(&white) / (count - 1) as f32;
        assert_close(flat(&covariance), flat(&Array2::eye(8)), 1e-3, "covariance");
    }
}

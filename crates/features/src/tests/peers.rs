//! Agreement with SciPy, scikit-image and scikit-learn, whose results `bench/fixtures/features.py` wrote.

use std::collections::HashMap;

use ndarray::{Array2, s};
use ocellus_core::{Params, Picture, Shape};
use serde::Deserialize;

use super::{assert_close, extract, transform};
use crate::planar::flat;

#[derive(Deserialize)]
struct Fixture {
    inputs: HashMap<String, Input>,
    extractors: Vec<Case>,
    transforms: Vec<Case>,
}

#[derive(Deserialize)]
struct Input {
    shape: [usize; 3],
    values: Vec<f32>,
}

#[derive(Deserialize)]
struct Case {
    name: String,
    settings: Params,
    input: String,
    expected: Vec<f32>,
}

impl Case {
    fn check(&self, found: &[f32]) {
        let scale = self.expected.iter().fold(0.0f32, |most, value| most.max(value.abs()));
        assert_close(found, &self.expected, 2e-5 * scale, &format!("{} {}", self.name, self.settings));
    }
}

fn fixture() -> Fixture {
    serde_json::from_str(include_str!("../../fixtures/peers.json")).unwrap()
}

#[test]
fn extractors_agree_with_their_peers() {
    let Fixture { inputs, extractors, .. } = fixture();
    for case in extractors {
        let Input { shape: [height, width, channels], ref values } = inputs[&case.input];
        let bytes = values.iter().map(|&value| value as u8).collect();
        let picture = Picture::from_bytes(Shape { width, height, channels }, bytes);
        case.check(&extract(&case.name, &case.settings, &picture));
    }
}

#[test]
fn transforms_agree_with_their_peers_on_seen_and_unseen_rows() {
    let Fixture { inputs, transforms, .. } = fixture();
    for case in transforms {
        let Input { shape: [height, width, _], ref values } = inputs[&case.input];
        let rows = Array2::from_shape_vec((height, width), values.clone()).unwrap();
        case.check(flat(&transform(&case.name, &case.settings, rows.slice(s![..-2, ..]), &rows)));
    }
}

//! Every step is tested through the registry, as a pipeline uses it.

mod extractors;
mod peers;
mod transforms;

use ndarray::{Array2, ArrayView2};
use ocellus_core::{Extractor, Params, Picture, Registry, Result, Shape, random};
use rand::RngExt;

fn registry() -> Registry {
    crate::register(Registry::default())
}

/// An extractor for pictures like this one; if it learns, it learns from this one.
fn build(name: &str, settings: &Params, picture: &Picture) -> Result<Box<dyn Extractor>> {
    registry().extractor(name)?.build(settings, picture.shape, &[picture], 1)
}

fn row(extractor: &dyn Extractor, picture: &Picture) -> Vec<f32> {
    extractor.extract_all(&[picture]).unwrap().into_iter().collect()
}

fn extract(name: &str, settings: &Params, picture: &Picture) -> Vec<f32> {
    row(build(name, settings, picture).unwrap().as_ref(), picture)
}

fn transform(name: &str, settings: &Params, training: ArrayView2<f32>, rows: &Array2<f32>) -> Array2<f32> {
    registry().transform(name).unwrap().fit(settings, training, 1).unwrap().apply(rows.clone())
}

fn noise(shape: Shape) -> Picture {
    let mut generator = random::generator(1, "noise", 0);
    Picture::from_bytes(shape, (0..shape.values()).map(|_| generator.random()).collect())
}

fn drawn(width: usize, height: usize, level: impl Fn(usize, usize) -> u8) -> Picture {
    Picture::from_bytes(
        Shape::gray(width, height),
        (0..width * height).map(|at| level(at % width, at / width)).collect(),
    )
}

#[track_caller]
fn assert_close(found: &[f32], expected: &[f32], tolerance: f32, what: &str) {
    assert_eq!(found.len(), expected.len(), "{what}");
    for (index, (found, expected)) in found.iter().zip(expected).enumerate() {
        assert!((found - expected).abs() <= tolerance, "{what}: value {index} is {found}, not {expected}");
    }
}

//! The boxes around the shapes that labelling tools draw.

use itertools::Itertools;
use ocellus_core::{DataError, Rect, Result};

pub type Point = (f32, f32);

pub fn between([left, top, right, bottom]: [f32; 4]) -> Rect {
    Rect { x: left.min(right), y: top.min(bottom), width: (right - left).abs(), height: (bottom - top).abs() }
}

pub fn sized([x, y, width, height]: [f32; 4]) -> Rect {
    Rect { x, y, width, height }
}

pub fn centred([x, y, width, height]: [f32; 4]) -> Rect {
    Rect::around((x, y), width, height)
}

/// Four numbers, or the first error among them.
pub fn four<K>(keys: [K; 4], number: impl FnMut(K) -> Result<f32>) -> Result<[f32; 4]> {
    let [a, b, c, d] = keys.map(number);
    Ok([a?, b?, c?, d?])
}

pub fn bounds(points: impl IntoIterator<Item = Result<Point>>) -> Result<Rect> {
    let widen = |ends: Option<[f32; 4]>, (x, y): Point| {
        let [left, top, right, bottom] = ends.unwrap_or([x, y, x, y]);
        Some([left.min(x), top.min(y), right.max(x), bottom.max(y)])
    };
    let ends = points.into_iter().fold_ok(None, widen)?;
    Ok(between(ends.ok_or(DataError::MissingField { name: "points".into() })?))
}

/// Around a rectangle that is turned clockwise about `pivot`.
pub fn rotated(rect: Rect, pivot: Point, degrees: f32) -> Rect {
    if degrees == 0.0 {
        return rect;
    }
    let ((sin, cos), (x, y)) = (degrees.to_radians().sin_cos(), rect.center());
    let (x, y) = (x - pivot.0, y - pivot.1);
    let side = |along: f32, across: f32| along * cos.abs() + across * sin.abs();
    let center = (pivot.0 + x * cos - y * sin, pivot.1 + x * sin + y * cos);
    Rect::around(center, side(rect.width, rect.height), side(rect.height, rect.width))
}

/// Around the ellipse with this middle and these radii, turned about its middle.
pub fn ellipse([x, y, across, down]: [f32; 4], degrees: f32) -> Rect {
    let (sin, cos) = degrees.to_radians().sin_cos();
    Rect::around((x, y), 2.0 * (across * cos).hypot(down * sin), 2.0 * (across * sin).hypot(down * cos))
}

pub fn no_area<T>(shape: &str) -> Result<T> {
    Err(DataError::NoArea { shape: shape.into() }.into())
}

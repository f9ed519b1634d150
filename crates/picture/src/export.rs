//! Preparation and augmentation as nodes of a graph, on one picture that is laid out like [`Graph::picture`]. A grey picture
//! has three equal channels.

use itertools::iproduct;
use ocellus_core::graph::Attribute::{self, Int, Text};
use ocellus_core::graph::Element;
use ocellus_core::{Graph, Prepare, Result, Shape, Value};

use crate::Augmentation;
use crate::prepare::LUMA;
use crate::warp::Affine;

/// See [`prepare`](crate::prepare()). A crop is at whole pixels.
pub fn prepare<'g>(picture: Value<'g>, steps: &[Prepare]) -> Value<'g> {
    let graph = picture.graph;
    steps.iter().fold(picture, |picture, step| match *step {
        Prepare::Rgb | Prepare::Range(_) => picture,
        Prepare::Gray => {
            let weights = graph.floats(&LUMA.map(|weight| weight as f32 / 65536.0)).reshape(&[3, 1, 1]);
            Value::concat(&[(picture * weights).reduce("ReduceSum", 1).round().unsqueeze(1); 3], 1)
        }
        Prepare::CenterCrop => middle(picture, [picture.length(2).min(picture.length(3)); 2]),
        Prepare::Trim(share) => {
            middle(picture, picture.size().map(|side| (side * share as f32).round().max(1.0)))
        }
        Prepare::Resize(size) => resize(picture, size.map(|side| graph.scalar(side as f32))),
        Prepare::Equalize => equalize(picture),
    })
}

/// See [`resize`](crate::resize()), which also goes down first, and rounds to bytes after each direction.
pub fn resize<'g>(picture: Value<'g>, [width, height]: [Value<'g>; 2]) -> Value<'g> {
    let bicubic = [
        ("mode", Text("cubic")),
        ("cubic_coeff_a", Attribute::float(-0.5)),
        ("antialias", Int(1)),
        ("exclude_outside", Int(1)),
    ];
    let sizes = [[picture.length(3), height], [width, height]];
    sizes
        .into_iter()
        .fold(picture, |picture, size| picture.resize(size, &bicubic).round().max(0.0).min(255.0))
}

/// See [`Augmentation::view`]. The picture has this `shape`.
pub fn view<'g>(
    picture: Value<'g>,
    shape: Shape,
    augmentation: &Augmentation,
    copy: usize,
) -> Result<Value<'g>> {
    (!augmentation.retake).ok_or_else(|| Graph::refusal("retake"))?;
    let (Shape { width, height, .. }, (window, light, _)) = (shape, augmentation.changes(shape, copy, 0));
    let source = |(y, x): (usize, usize)| {
        let [x, y] = Affine::of(window, shape).at(x as f32 + 0.5, y as f32 + 0.5);
        [2.0 * x / width as f32 - 1.0, 2.0 * y / height as f32 - 1.0]
    };
    let grid = picture.graph.floats(&Vec::from_iter(iproduct!(0..height, 0..width).flat_map(source)));
    let grid = grid.reshape(&[1, height as i64, width as i64, 2]);
    let warped = picture.apply("GridSample", &[grid], &[("padding_mode", Text("border"))]);
    Ok((warped * light.unwrap_or(1.0)).round().min(255.0))
}

fn middle<'g>(picture: Value<'g>, size: [Value<'g>; 2]) -> Value<'g> {
    let [start, length] =
        [((Value::stack(&picture.size()) - Value::stack(&size)) / 2.0).floor(), Value::stack(&size)];
    let [start, end] = [start, start + length].map(|it| it.cast(Element::Int64));
    picture.apply("Slice", &[start, end, picture.graph.ints(&[3, 2])], &[])
}

fn equalize(picture: Value) -> Value {
    let (graph, values) = (picture.graph, picture.reshape(&[-1]));
    let (places, ones) = (values.cast(Element::Int64), values * 0.0 + 1.0);
    let counts =
        graph.floats(&[0.0; 256]).apply("ScatterElements", &[places, ones], &[("reduction", Text("add"))]);
    (counts.binary("CumSum", graph.int(0)) / values.length(0) * 255.0).gather(0, picture.cast(Element::Int64))
}

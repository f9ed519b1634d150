//! Pictures as one plane for each channel, which is the layout that vectorises.

use std::ops::Range;

use ndarray::{Array2, Array3, ArrayView2, ArrayView3, Axis};
use ocellus_core::{Picture, Pixels, Shape, Tile};

/// Planes keep the scale of bytes, in which differences and ties are exact.
pub const WHITE: f32 = 255.0;

/// The pixels that are worked on at once.
pub const LANES: usize = ocellus_math::Aligned::LANES;

/// What lies beyond a picture's edge.
#[derive(Clone, Copy)]
pub enum Edge {
    /// The outermost pixel again.
    Repeat,
    /// The picture reflected in its outermost pixel.
    Mirror,
}

impl Edge {
    /// The position in `0..size` that stands for `index`.
    #[inline]
    pub fn inside(self, index: isize, size: usize) -> usize {
        let last = size as isize - 1;
        match self {
            Self::Mirror if !(0..=last).contains(&index) && last > 0 => {
                (last - (index.rem_euclid(2 * last) - last).abs()) as usize
            }
            _ => index.clamp(0, last) as usize,
        }
    }
}

/// The values in 0…[`WHITE`], by channel, row and column.
pub fn planar(picture: &Picture) -> Array3<f32> {
    spread(picture, 0..picture.shape.height, 0, picture.shape.width, Edge::Repeat)
}

/// Some rows of the picture as [`planar`] gives them, with `margin` more pixels on all four sides, and then
/// with zeros on the right for the width to be whole [`LANES`].
pub fn padded(picture: &Picture, rows: Range<usize>, margin: usize, edge: Edge) -> Array3<f32> {
    spread(picture, rows, margin, picture.shape.width.next_multiple_of(LANES) + 2 * margin, edge)
}

fn spread(picture: &Picture, rows: Range<usize>, margin: usize, wide: usize, edge: Edge) -> Array3<f32> {
    let (Shape { width, height, channels }, tall) = (picture.shape, rows.len() + 2 * margin);
    let mut values = vec![0.0; channels * tall * wide];
    ocellus_math::vectorized!(_ => for y in 0..tall {
        let start = edge.inside((rows.start + y) as isize - margin as isize, height) * width * channels;
        let source = start..start + width * channels;
        let targets = values.chunks_exact_mut(tall * wide).map(|plane| &mut plane[y * wide + margin..][..width]);
        match &picture.pixels {
            Pixels::Bytes(bytes) => separate(&bytes[source], targets, f32::from),
            Pixels::Floats(floats) => separate(&floats[source], targets, |value| value * WHITE),
        }
    });
    for x in (0..margin).chain(margin + width..width + 2 * margin) {
        let source = margin + edge.inside(x as isize - margin as isize, width);
        values.chunks_exact_mut(wide).for_each(|row| row[x] = row[source]);
    }
    Array3::from_shape_vec((channels, tall, wide), values).expect("sized above")
}

#[inline(always)]
fn separate<'a, T: Copy>(
    pixels: &[T],
    mut rows: impl Iterator<Item = &'a mut [f32]>,
    convert: impl Fn(T) -> f32,
) {
    let first = rows.next().expect("a picture has a channel");
    if let (Some(greens), Some(blues)) = (rows.next(), rows.next()) {
        for (((red, green), blue), pixel) in
            first.iter_mut().zip(greens).zip(blues).zip(pixels.as_chunks::<3>().0)
        {
            (*red, *green, *blue) = (convert(pixel[0]), convert(pixel[1]), convert(pixel[2]));
        }
    } else {
        for (value, &pixel) in first.iter_mut().zip(pixels) {
            *value = convert(pixel);
        }
    }
}

/// The brightness in 0…[`WHITE`], with Rec. 601 weights.
pub fn brightness(picture: &Picture) -> Array2<f32> {
    let planes = planar(picture);
    if picture.shape.channels == 1 {
        return planes.remove_axis(Axis(0));
    }
    let mut gray = Array2::zeros((picture.shape.height, picture.shape.width));
    let weighted = planes.outer_iter().zip([0.299, 0.587, 0.114]);
    weighted.for_each(|(plane, weight)| gray.scaled_add(weight, &plane));
    gray
}

/// The values by row, column and channel, and then [`LANES`] zeros, so that a vector can be loaded anywhere.
pub fn interleaved(planes: ArrayView3<f32>) -> Vec<f32> {
    let channels = planes.len_of(Axis(0));
    let mut values = vec![0.0; planes.len() + LANES];
    for (channel, plane) in planes.outer_iter().enumerate() {
        values.chunks_exact_mut(channels).zip(flat(&plane)).for_each(|(cell, &value)| cell[channel] = value);
    }
    values
}

/// The values of an array in standard layout, which all arrays of this crate have.
#[inline(always)]
pub fn flat<D: ndarray::Dimension>(array: &ndarray::ArrayRef<f32, D>) -> &[f32] {
    array.as_slice().expect("planes have standard layout")
}

#[inline(always)]
pub fn flat_mut<D: ndarray::Dimension>(array: &mut ndarray::ArrayRef<f32, D>) -> &mut [f32] {
    array.as_slice_mut().expect("planes have standard layout")
}

/// One plane, for a report to draw.
pub fn tile(caption: impl Into<String>, plane: ArrayView2<f32>) -> Tile {
    let shape = Shape::gray(plane.ncols(), plane.nrows());
    Tile { caption: caption.into(), shape, values: plane.iter().copied().collect() }
}

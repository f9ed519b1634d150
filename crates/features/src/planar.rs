//! Pictures as one plane for each channel, which is the layout that vectorises.

use ndarray::{Array3, ArrayView2};
use ocellus_core::{Picture, Pixels, Shape, Tile};

/// The values in 0…1, by channel, row and column.
pub fn planar(picture: &Picture) -> Array3<f32> {
    let Shape { width, height, channels } = picture.shape;
    let mut values = vec![0.0; picture.shape.values()];
    ocellus_math::vectorized!(_ => match &picture.pixels {
        Pixels::Bytes(bytes) => separate(bytes, channels, &mut values, |byte| f32::from(byte) * (1.0 / 255.0)),
        Pixels::Floats(floats) => separate(floats, channels, &mut values, |value| value),
    });
    Array3::from_shape_vec((channels, height, width), values).expect("sized above")
}

#[inline(always)]
fn separate<T: Copy>(pixels: &[T], channels: usize, planes: &mut [f32], convert: impl Fn(T) -> f32) {
    if channels == 1 {
        for (value, &pixel) in planes.iter_mut().zip(pixels) {
            *value = convert(pixel);
        }
        return;
    }
    let (pixels, _) = pixels.as_chunks::<3>();
    let (reds, rest) = planes.split_at_mut(pixels.len());
    let (greens, blues) = rest.split_at_mut(pixels.len());
    for (((red, green), blue), pixel) in reds.iter_mut().zip(greens).zip(blues).zip(pixels) {
        (*red, *green, *blue) = (convert(pixel[0]), convert(pixel[1]), convert(pixel[2]));
    }
}

/// One plane, for a report to draw.
pub fn tile(caption: impl Into<String>, plane: ArrayView2<f32>) -> Tile {
    let shape = Shape::gray(plane.ncols(), plane.nrows());
    Tile { caption: caption.into(), shape, values: plane.iter().copied().collect() }
}

//! Blurring with a triangle: [1 2 1] for a radius of 1, [1 2 3 2 1] for 2, and so on.

use ndarray::{Array3, ArrayView3, ArrayViewMut2};

use crate::planar::{Edge, flat, flat_mut};
use crate::vector::add_scaled;

/// Blurs a plane in place, repeating its edges.
pub fn blur(mut plane: ArrayViewMut2<f32>, radius: usize) {
    let (height, width) = plane.dim();
    let weight = |tap: usize| (radius + 1 - tap.abs_diff(radius)) as f32 / (radius + 1).pow(2) as f32;
    let source = flat(&plane).to_vec();
    let mut mixed = vec![0.0; width + 2 * radius];
    ocellus_math::vectorized!(_ => for (y, row) in flat_mut(&mut plane).chunks_exact_mut(width).enumerate() {
        mixed.fill(0.0);
        for tap in 0..=2 * radius {
            let near = Edge::Repeat.inside((y + tap) as isize - radius as isize, height);
            add_scaled(&mut mixed[radius..radius + width], &source[near * width..], weight(tap));
        }
        for beyond in 0..radius {
            (mixed[beyond], mixed[radius + width + beyond]) = (mixed[radius], mixed[radius + width - 1]);
        }
        row.fill(0.0);
        for tap in 0..=2 * radius {
            add_scaled(row, &mixed[tap..], weight(tap));
        }
    });
}

/// Blurs planes with a radius of 1, and leaves out their outermost pixels.
pub fn blur_inside(planes: ArrayView3<f32>) -> Array3<f32> {
    let (channels, tall, wide) = planes.dim();
    let mut blurred = Array3::zeros((channels, tall - 2, wide - 2));
    let mut mixed = vec![0.0; wide];
    ocellus_math::vectorized!(_ => for (index, row) in flat_mut(&mut blurred).chunks_exact_mut(wide - 2).enumerate() {
        let (channel, y) = (index / (tall - 2), index % (tall - 2));
        mix_three(&mut mixed, &flat(&planes)[(channel * tall + y) * wide..], wide);
        mix_three(row, &mixed, 1);
    });
    blurred
}

#[inline(always)]
fn mix_three(mixed: &mut [f32], values: &[f32], step: usize) {
    for (((mixed, first), middle), last) in
        mixed.iter_mut().zip(values).zip(&values[step..]).zip(&values[2 * step..])
    {
        *mixed = 0.25 * (first + last) + 0.5 * middle;
    }
}

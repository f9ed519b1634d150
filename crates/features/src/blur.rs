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

/// Blurs planes with a radius of 1 and averages them over 2 x 2, which is [1 3 3 1] at every second place.
pub fn halve(planes: ArrayView3<f32>) -> Array3<f32> {
    let (channels, tall, wide) = planes.dim();
    let mut halved = Array3::zeros((channels, tall / 2, wide / 2));
    let mix =
        |outer: [f32; 2], inner: [f32; 2]| 0.125 * (outer[0] + outer[1]) + 0.375 * (inner[0] + inner[1]);
    let mut mixed = vec![0.0; wide + 2];
    ocellus_math::vectorized!(_ => for (plane, mut halved) in planes.outer_iter().zip(halved.outer_iter_mut()) {
        let line = |y: usize| &flat(&plane)[y.min(tall - 1) * wide..][..wide];
        for (y, row) in flat_mut(&mut halved).chunks_exact_mut((wide / 2).max(1)).enumerate() {
            let (above, upper, lower, below) = (line((2 * y).max(1) - 1), line(2 * y), line(2 * y + 1), line(2 * y + 2));
            for (x, value) in mixed[1..=wide].iter_mut().enumerate() {
                *value = mix([above[x], below[x]], [upper[x], lower[x]]);
            }
            (mixed[0], mixed[wide + 1]) = (mixed[1], mixed[wide]);
            let pairs = mixed.as_chunks::<2>().0;
            for ((value, left), right) in row.iter_mut().zip(pairs).zip(&pairs[1..]) {
                *value = mix([left[0], right[1]], [left[1], right[0]]);
            }
        }
    });
    halved
}

#[inline(always)]
fn mix_three(mixed: &mut [f32], values: &[f32], step: usize) {
    for (((mixed, first), middle), last) in
        mixed.iter_mut().zip(values).zip(&values[step..]).zip(&values[2 * step..])
    {
        *mixed = 0.25 * (first + last) + 0.5 * middle;
    }
}

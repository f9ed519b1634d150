//! Augmentation: other poses of an object, patches at an edge, and more backgrounds.

use std::f32::consts::TAU;

use ocellus_core::{Generator, Picture, Rect, Shape};
use ocellus_picture::Window;
use rand::RngExt;

use crate::scene::extended;

/// How far a window may stray from its object.
#[derive(Clone, Copy)]
pub struct Jitter {
    /// As a share of the object's width and height.
    pub shift: f32,
    /// As the logarithm of a factor.
    pub zoom: f32,
    pub degrees: f32,
    pub mirror: bool,
}

impl Jitter {
    pub fn pose(self, object: Rect, random: &mut Generator) -> Window {
        let mut up_to = |most: f32| most * random.random_range(-1.0..=1.0_f32);
        let (x, y) = object.center();
        let center = (x + up_to(self.shift) * object.width, y + up_to(self.shift) * object.height);
        let zoom = up_to(self.zoom).exp();
        // Small turns are the commonest.
        let degrees = up_to(0.7 * self.degrees) + up_to(0.3 * self.degrees);
        let rect = Rect::around(center, zoom * object.width, zoom * object.height);
        Window { rect, degrees, mirrored: self.mirror && random.random() }
    }
}

/// The patch as it would be at a picture's edge, which repeats in place of up to a third of it.
pub fn cut_off(patch: &Picture, random: &mut Generator) -> Picture {
    let [width, height] = [patch.shape.width, patch.shape.height].map(|side| side as isize);
    let (mut columns, mut rows) = (0..width, 0..height);
    let shortened = if random.random() { &mut columns } else { &mut rows };
    let lost = (shortened.end as f32 * random.random_range(0.1..0.35)) as isize;
    *shortened = if random.random() { lost..shortened.end } else { 0..shortened.end - lost };
    let kept = patch.crop(columns.start as usize, rows.start as usize, columns.len(), rows.len());
    extended(&kept, -columns.start..width - columns.start, -rows.start..height - rows.start)
}

/// The picture through rippled glass, and often with harder tones. Scenery is mostly straight lines and
/// texture, and a detector that has seen nothing else takes any round thing for its object.
pub fn rippled(picture: &Picture, object_size: f32, random: &mut Generator) -> Picture {
    let (Shape { width, height, channels }, bytes) = (picture.shape, picture.bytes());
    let mut wave = |length: usize| -> Vec<f32> {
        let [short, long] = [1.5..3.5, 4.0..10.0]
            .map(|range| (object_size * random.random_range(range) / TAU, random.random_range(0.0..TAU)));
        let at = |position: usize, (radius, phase): (f32, f32)| {
            0.6 * radius * (position as f32 / radius + phase).sin()
        };
        (0..length).map(|position| at(position, short) + at(position, long)).collect()
    };
    let (across, down) = (wave(height), wave(width));
    let (hardness, middle) = (random.random_range(0.0..1.2_f32).exp(), random.random_range(80.0..150.0));
    let mut result = Vec::with_capacity(bytes.len());
    for (y, shift) in across.iter().enumerate() {
        for x in 0..width {
            let (left, right, weight) = between(x as f32 + shift, width);
            let (top, bottom, share) = between(y as f32 + mix(down[left], down[right], weight), height);
            result.extend((0..channels).map(|channel| {
                let at =
                    |row: usize, column: usize| f32::from(bytes[(row * width + column) * channels + channel]);
                let [upper, lower] = [top, bottom].map(|row| mix(at(row, left), at(row, right), weight));
                (128.0 + hardness * (mix(upper, lower, share) - middle)) as u8
            }));
        }
    }
    Picture::from_bytes(picture.shape, result)
}

/// The pixels on either side of a position, and the weight of the second.
fn between(position: f32, side: usize) -> (usize, usize, f32) {
    let position = position.clamp(0.0, (side - 1) as f32);
    let first = position as usize;
    (first, (first + 1).min(side - 1), position - first as f32)
}

fn mix(first: f32, second: f32, weight: f32) -> f32 {
    first + weight * (second - first)
}

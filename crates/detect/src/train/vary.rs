//! Augmentation: other poses of an object, and other ways to photograph a patch.

use std::f32::consts::TAU;

use ocellus_core::random::Generator;
use ocellus_core::{Picture, Prepare, Rect, Shape};
use ocellus_data::{Window, prepare, resize};
use rand::RngExt;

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

/// The patch as another camera might have taken it in other light. Objects and negatives get the same
/// treatment, so that none of it tells them apart.
pub fn retaken(mut patch: Picture, random: &mut Generator) -> Picture {
    let Shape { width, height, channels } = patch.shape;
    if random.random_bool(0.2) {
        let factor = random.random_range(0.45..0.8);
        let [narrow, low] = [width, height].map(|side| (side as f32 * factor).ceil() as usize);
        patch = resize(&resize(&patch, narrow, low), width, height);
    }
    if channels > 1 && random.random_bool(0.15) {
        patch = prepare(patch, &[Prepare::Gray, Prepare::Rgb]);
    }
    if random.random_bool(0.6) { relit(&patch, random) } else { patch }
}

/// With another tone curve, light from one side, and noise.
fn relit(patch: &Picture, random: &mut Generator) -> Picture {
    let (Shape { width, height, channels }, bytes) = (patch.shape, patch.bytes());
    let mean = bytes.iter().map(|&byte| u32::from(byte)).sum::<u32>() as f32 / bytes.len() as f32;
    let mut up_to = |most: f32| most * random.random_range(-1.0..=1.0_f32);
    let (contrast, level, bend) = (up_to(0.7).exp(), mean + up_to(50.0), up_to(0.6) / 255.0);
    let slopes = [up_to(0.7) / width as f32, up_to(0.4) / height as f32];
    let grain = up_to(1.0).max(0.0) * 18.0 * contrast.min(1.0);
    let mut noise = vec![0_u8; width * height];
    random.fill(&mut noise[..]);
    let mut result = Vec::with_capacity(bytes.len());
    for (y, (row, noise)) in bytes.chunks_exact(width * channels).zip(noise.chunks_exact(width)).enumerate() {
        for (x, (pixel, &noise)) in row.chunks_exact(channels).zip(noise).enumerate() {
            let light = 1.0
                + slopes[0] * (x as f32 - width as f32 / 2.0)
                + slopes[1] * (y as f32 - height as f32 / 2.0);
            let noise = grain * (f32::from(noise) / 127.5 - 1.0);
            result.extend(pixel.iter().map(|&byte| {
                let bent = f32::from(byte) * (1.0 + bend * f32::from(255 - byte));
                ((level + contrast * (bent - mean)) * light + noise + 0.5) as u8
            }));
        }
    }
    Picture::from_bytes(patch.shape, result)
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

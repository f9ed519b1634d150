//! Other ways to photograph the same thing.

use ocellus_core::{Generator, Picture, Prepare, Shape};
use rand::RngExt;

use crate::{prepare, resize};

/// The patch as another camera might have taken it in other light. Every class needs this
/// treatment, or it would tell them apart.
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

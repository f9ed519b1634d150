//! Cutting a shifted, scaled, turned or mirrored window out of a picture.

use fast_image_resize::FilterType;
use ocellus_core::{Picture, Pixels, Rect, Shape};

use crate::resize::{Region, resample};

/// Above this many source pixels to one of the result, the source is shrunk first, against aliasing.
const LARGEST_STEP: f32 = 1.5;

/// A rectangle in a picture, turned about its middle. It may reach beyond the edges.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Window {
    pub rect: Rect,
    /// Clockwise.
    pub degrees: f32,
    /// Whether left and right change places in the result.
    pub mirrored: bool,
}

/// What `window` shows, at this size, by bilinear interpolation. Beyond the picture its edges repeat.
pub fn warp(picture: &Picture, window: Window, width: usize, height: usize) -> Picture {
    let shape = Shape { width, height, ..picture.shape };
    let map = Affine::of(window, shape);
    let step = (window.rect.width / width as f32).min(window.rect.height / height as f32);
    if step <= LARGEST_STEP {
        return interpolate(picture, map, shape);
    }
    let region = map.reach(shape, step, picture.shape);
    let size = [region.width, region.height].map(|side| (side / f64::from(step)).ceil().max(1.0) as usize);
    interpolate(&resample(picture, region, size, FilterType::CatmullRom), map.within(region, size), shape)
}

/// For x and for y in the source: its change along a row and down a column of the result, and its value at
/// the result's top left corner.
#[derive(Clone, Copy)]
pub(crate) struct Affine([[f32; 3]; 2]);

impl Affine {
    pub fn of(Window { rect, degrees, mirrored }: Window, result: Shape) -> Self {
        let (width, height) = (result.width as f32, result.height as f32);
        let (across, down) = (if mirrored { -rect.width } else { rect.width } / width, rect.height / height);
        let ((sine, cosine), (x, y)) = (degrees.to_radians().sin_cos(), rect.center());
        let axis = |across: f32, down: f32, center: f32| {
            [across, down, center - (across * width + down * height) / 2.0]
        };
        Self([axis(across * cosine, -down * sine, x), axis(across * sine, down * cosine, y)])
    }

    pub fn at(self, x: f32, y: f32) -> [f32; 2] {
        self.0.map(|[across, down, corner]| across * x + (down * y + corner))
    }

    /// The part of the source that the result reads, with a margin.
    fn reach(self, result: Shape, margin: f32, source: Shape) -> Region {
        let span = |[across, down, corner]: [f32; 3], side: usize| {
            let (across, down) = (across * result.width as f32, down * result.height as f32);
            let start =
                (corner + across.min(0.0) + down.min(0.0) - margin).floor().clamp(0.0, side as f32 - 1.0);
            let end =
                (corner + across.max(0.0) + down.max(0.0) + margin).ceil().clamp(start + 1.0, side as f32);
            (f64::from(start), f64::from(end - start))
        };
        let ((x, width), (y, height)) = (span(self.0[0], source.width), span(self.0[1], source.height));
        Region { x, y, width, height }
    }

    /// The same map into `region` after it was resized.
    fn within(self, region: Region, [width, height]: [usize; 2]) -> Self {
        let axis = |[across, down, corner]: [f32; 3], start: f64, factor: f64| {
            [across, down, corner - start as f32].map(|value| value * factor as f32)
        };
        let x = axis(self.0[0], region.x, width as f64 / region.width);
        Self([x, axis(self.0[1], region.y, height as f64 / region.height)])
    }
}

fn interpolate(picture: &Picture, map: Affine, to: Shape) -> Picture {
    let from = picture.shape;
    let pixels = match (&picture.pixels, from.channels) {
        (Pixels::Bytes(bytes), 1) => Pixels::Bytes(bilinear::<_, 1>(bytes, from, map, to)),
        (Pixels::Bytes(bytes), _) => Pixels::Bytes(bilinear::<_, 3>(bytes, from, map, to)),
        (Pixels::Floats(floats), 1) => Pixels::Floats(bilinear::<_, 1>(floats, from, map, to)),
        (Pixels::Floats(floats), _) => Pixels::Floats(bilinear::<_, 3>(floats, from, map, to)),
    };
    Picture { shape: to, pixels }
}

fn bilinear<T: Blend, const CHANNELS: usize>(values: &[T], from: Shape, map: Affine, to: Shape) -> Vec<T> {
    // Positions run in fixed point, from the middle of the first pixel.
    let fixed = |value: f32| (value * 65536.0) as i64;
    let [step_x, step_y] = map.0.map(|[across, ..]| fixed(across));
    let mut result = vec![[T::default(); CHANNELS]; to.width * to.height];
    for (row, line) in result.chunks_exact_mut(to.width).enumerate() {
        let [mut x, mut y] = map.at(0.5, row as f32 + 0.5).map(|value| fixed(value - 0.5));
        for pixel in line {
            let ((left, across), (top, down)) = (locate(x, from.width), locate(y, from.height));
            let start = (top * from.width + left) * CHANNELS;
            T::blend(values, [start, start + from.width * CHANNELS], across, down, pixel);
            (x, y) = (x.wrapping_add(step_x), y.wrapping_add(step_y));
        }
    }
    result.into_flattened()
}

/// The pixel at or before a position in 65,536ths, and the weight of the next one in 256ths.
#[inline(always)]
fn locate(position: i64, side: usize) -> (usize, u32) {
    let position = position.wrapping_add(128).max(0).min((side as i64 - 1) << 16) as usize;
    (position >> 16, (position >> 8) as u32 & 255)
}

trait Blend: Copy + Default {
    /// Mixes the two pixels at each of the `starts`. One that lies beyond an edge has no weight.
    fn blend<const N: usize>(
        values: &[Self],
        starts: [usize; 2],
        across: u32,
        down: u32,
        pixel: &mut [Self; N],
    );
}

impl Blend for u8 {
    /// The two rows are mixed four bytes at a time, each in 16 bits of one word.
    #[inline(always)]
    fn blend<const N: usize>(
        values: &[Self],
        starts: [usize; 2],
        across: u32,
        down: u32,
        pixel: &mut [Self; N],
    ) {
        const EVEN: u64 = 0x00ff_00ff_00ff_00ff;
        let mix = |a: u64, b: u64, weight: u32| {
            (a << 8).wrapping_add(b.wrapping_sub(a).wrapping_mul(weight.into()))
        };
        let (top, bottom) = (word_at(values, starts[0]), word_at(values, starts[1]));
        let mixed = [mix(top & EVEN, bottom & EVEN, down), mix(top >> 8 & EVEN, bottom >> 8 & EVEN, down)];
        let byte = |index: usize| mixed[index % 2] >> (16 * (index / 2)) & 0xffff;
        for (channel, value) in pixel.iter_mut().enumerate() {
            *value = ((mix(byte(channel), byte(channel + N), across) + 0x8000) >> 16) as u8;
        }
    }
}

/// Eight bytes, with zeros beyond the end.
#[inline(always)]
fn word_at(bytes: &[u8], start: usize) -> u64 {
    match bytes.get(start..start + 8).and_then(<[u8]>::first_chunk) {
        Some(&word) => u64::from_le_bytes(word),
        None => bytes.iter().skip(start).rfold(0, |word, &byte| word << 8 | u64::from(byte)),
    }
}

impl Blend for f32 {
    #[inline(always)]
    fn blend<const N: usize>(
        values: &[Self],
        starts: [usize; 2],
        across: u32,
        down: u32,
        pixel: &mut [Self; N],
    ) {
        let mix = |a: f32, b: f32, weight: u32| a + (b - a) * (weight as f32 / 256.0);
        let at = |index: usize| values.get(index).copied().unwrap_or_default();
        let row = |start: usize| mix(at(start), at(start + N), across);
        for (channel, value) in pixel.iter_mut().enumerate() {
            *value = mix(row(starts[0] + channel), row(starts[1] + channel), down);
        }
    }
}

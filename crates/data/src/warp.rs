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
struct Affine([[f32; 3]; 2]);

impl Affine {
    fn of(Window { rect, degrees, mirrored }: Window, result: Shape) -> Self {
        let (width, height) = (result.width as f32, result.height as f32);
        let (across, down) = (if mirrored { -rect.width } else { rect.width } / width, rect.height / height);
        let ((sine, cosine), (x, y)) = (degrees.to_radians().sin_cos(), rect.center());
        let axis = |across: f32, down: f32, center: f32| {
            [across, down, center - (across * width + down * height) / 2.0]
        };
        Self([axis(across * cosine, -down * sine, x), axis(across * sine, down * cosine, y)])
    }

    fn at(self, x: f32, y: f32) -> [f32; 2] {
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
    let (pixels, _) = values.as_chunks::<CHANNELS>();
    // Positions run in fixed point, from the middle of the first pixel.
    let fixed = |value: f32| (value * 65536.0) as i64;
    let [step_x, step_y] = map.0.map(|[across, ..]| fixed(across));
    let mut result = vec![[T::default(); CHANNELS]; to.width * to.height];
    for (row, line) in result.chunks_exact_mut(to.width).enumerate() {
        let [mut x, mut y] = map.at(0.5, row as f32 + 0.5).map(|value| fixed(value - 0.5));
        for pixel in line {
            let ((left, right, across), (top, bottom, down)) =
                (neighbours(x, from.width), neighbours(y, from.height));
            let at = |column: usize, row: usize| &pixels[row * from.width + column];
            T::blend(
                [at(left, top), at(right, top), at(left, bottom), at(right, bottom)],
                across,
                down,
                pixel,
            );
            (x, y) = (x.wrapping_add(step_x), y.wrapping_add(step_y));
        }
    }
    result.into_flattened()
}

/// The pixels on either side of a position in 65,536ths, and the weight of the second in 64ths.
#[inline(always)]
fn neighbours(position: i64, side: usize) -> (usize, usize, u32) {
    let position = position.wrapping_add(512).max(0).min((side as i64 - 1) << 16) as usize;
    (position >> 16, ((position >> 16) + 1).min(side - 1), (position >> 10) as u32 & 63)
}

trait Blend: Copy + Default {
    /// Mixes four neighbours, in reading order, with weights in 64ths.
    fn blend<const N: usize>(corners: [&[Self; N]; 4], across: u32, down: u32, pixel: &mut [Self; N]);
}

impl Blend for u8 {
    /// The channels are mixed at once, each in 21 bits of one word.
    #[inline(always)]
    fn blend<const N: usize>([a, b, c, d]: [&[Self; N]; 4], across: u32, down: u32, pixel: &mut [Self; N]) {
        let pack = |pixel: &[u8; N]| {
            (0..N).fold(0, |word, channel| word | u64::from(pixel[channel]) << (21 * channel))
        };
        let mix = |a: u64, b: u64, weight: u32| {
            (a << 6).wrapping_add(b.wrapping_sub(a).wrapping_mul(weight.into()))
        };
        let word =
            mix(mix(pack(a), pack(b), across), mix(pack(c), pack(d), across), down) + (pack(&[1; N]) << 11);
        for (channel, value) in pixel.iter_mut().enumerate() {
            *value = (word >> (21 * channel + 12)) as u8;
        }
    }
}

impl Blend for f32 {
    #[inline(always)]
    fn blend<const N: usize>([a, b, c, d]: [&[Self; N]; 4], across: u32, down: u32, pixel: &mut [Self; N]) {
        let mix = |a: f32, b: f32, weight: u32| a + (b - a) * (weight as f32 / 64.0);
        for (channel, value) in pixel.iter_mut().enumerate() {
            *value = mix(mix(a[channel], b[channel], across), mix(c[channel], d[channel], across), down);
        }
    }
}

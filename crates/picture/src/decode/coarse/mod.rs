//! A baseline JPEG (ITU-T T.81) at an eighth or a quarter of its size, for the photos of phones and cameras.
//!
//! At these scales a block of 8 x 8 pixels is its first coefficient, or its first four. General decoders
//! still decode all 64, and spend most of their time on that; this one steps over the rest, several at once.
//! It gives up on anything unusual or damaged, and leaves that to the general decoder.

mod headers;
mod huffman;

use ocellus_core::{Picture, Shape};

use self::headers::{Component, Frame};
use self::huffman::Bits;

/// The mean of √2·cos((2x + 1)π/16) over x in 0…3: what the first cosine adds to half a block.
const HALF_WAVE: f32 = 0.906_127_5;

/// The grey or YCbCr JPEG with `SIDE` x `SIDE` pixels for each block, where `SIDE` is 1 or 2.
pub fn decode<const SIDE: usize>(bytes: &[u8]) -> Option<Picture> {
    let (frame, scan) = Frame::parse(bytes)?;
    let (data, interval_ends) = unstuff(scan);
    // A block takes two bits at least, so a header cannot claim more memory than its file warrants.
    (frame.units() <= 4 * data.len()).then_some(())?;
    let mut planes: Vec<_> =
        frame.components.iter().map(|component| Plane::new(component, &frame, SIDE)).collect();
    let mut bits = Bits::new(&data);
    let mut interval_ends = interval_ends.into_iter();
    for first in (0..frame.units()).step_by(frame.restart_interval) {
        let last = frame.units().min(first + frame.restart_interval);
        planes.iter_mut().for_each(|plane| plane.level = 0);
        for unit in first..last {
            let (column, row) = (unit % frame.columns, unit / frame.columns);
            planes.iter_mut().try_for_each(|plane| plane.read_unit::<SIDE>(&mut bits, column, row))?;
        }
        let (reached, end) = (bits.finish_byte(), interval_ends.next()?);
        (reached == end || (reached < end && last == frame.units())).then_some(())?;
    }
    let [width, height] = [frame.width, frame.height].map(|side| (side * SIDE).div_ceil(8));
    Some(combine(&planes, Shape { width, height, channels: planes.len() }))
}

/// The scan's data without its escapes and markers, and where each restart interval ends in it.
fn unstuff(mut scan: &[u8]) -> (Vec<u8>, Vec<usize>) {
    let (mut data, mut ends) = (Vec::with_capacity(scan.len() + 8), Vec::new());
    while let Some(position) = memchr::memchr(0xff, scan) {
        data.extend_from_slice(&scan[..position]);
        match scan.get(position + 1) {
            Some(0) => data.push(0xff),
            Some(0xd0..=0xd7) => ends.push(data.len()),
            _ => break,
        }
        scan = &scan[position + 2..];
    }
    ends.push(data.len());
    data.extend([0; 8]);
    (data, ends)
}

/// The samples of one component.
struct Plane<'a> {
    component: &'a Component,
    samples: Vec<u8>,
    stride: usize,
    /// The last block's first coefficient, from which the next one is given as a difference.
    level: i32,
}

impl<'a> Plane<'a> {
    fn new(component: &'a Component, frame: &Frame, side: usize) -> Self {
        let stride = frame.columns * component.blocks[0] * side;
        Self {
            component,
            samples: vec![0; stride * frame.rows * component.blocks[1] * side],
            stride,
            level: 0,
        }
    }

    #[inline(always)]
    fn read_unit<const SIDE: usize>(&mut self, bits: &mut Bits, column: usize, row: usize) -> Option<()> {
        let [across, down] = self.component.blocks;
        for y in row * down..(row + 1) * down {
            for x in column * across..(column + 1) * across {
                self.read_block::<SIDE>(bits, SIDE * (y * self.stride + x))?;
            }
        }
        Some(())
    }

    #[inline(always)]
    fn read_block<const SIDE: usize>(&mut self, bits: &mut Bits, corner: usize) -> Option<()> {
        let Component { levels, waves, steps, .. } = self.component;
        self.level = self.level.wrapping_add(bits.difference(levels)?);
        let mean = self.level as f32 * steps[0] + 128.5;
        if SIDE == 1 {
            self.samples[corner] = mean as u8;
            return bits.skip_waves(waves, 1);
        }
        // In zigzag order, places 1, 2 and 4 are the first wave across, down, and both ways.
        let first = bits.first_waves(waves)?;
        let wave = |place: usize| first[place] as f32 * steps[place] * HALF_WAVE;
        let (across, down, both) = (wave(1), wave(2), wave(4) * HALF_WAVE);
        for (start, sign) in [(corner, 1.0), (corner + self.stride, -1.0)] {
            let (mean, across) = (mean + sign * down, across + sign * both);
            self.samples[start..start + 2].copy_from_slice(&[(mean + across) as u8, (mean - across) as u8]);
        }
        Some(())
    }

    /// Fills `row` with row `y` of the picture, repeating subsampled values.
    fn expand(&self, y: usize, row: &mut [u8]) {
        let [across, down] = self.component.halvings;
        let samples = &self.samples[(y >> down) * self.stride..][..self.stride];
        match across {
            0 => row.copy_from_slice(&samples[..row.len()]),
            _ => row.iter_mut().enumerate().for_each(|(x, value)| *value = samples[x >> across]),
        }
    }
}

fn combine(planes: &[Plane], shape: Shape) -> Picture {
    let mut bytes = vec![0; shape.values()];
    let mut rows = vec![vec![0; shape.width]; planes.len()];
    for (y, line) in bytes.chunks_exact_mut(shape.width * shape.channels).enumerate() {
        planes.iter().zip(&mut rows).for_each(|(plane, row)| plane.expand(y, row));
        if let [first, second, third] = &mut rows[..] {
            convert_to_rgb(first, second, third);
            let colors = first.iter().zip(second).zip(third);
            line.as_chunks_mut()
                .0
                .iter_mut()
                .zip(colors)
                .for_each(|(pixel, ((r, g), b))| *pixel = [*r, *g, *b]);
        } else {
            line.copy_from_slice(&rows[0]);
        }
    }
    Picture::from_bytes(shape, bytes)
}

/// JFIF's conversion of Y, Cb and Cr, in place. The factors are in 128ths, to stay within vectors of 16 bits.
fn convert_to_rgb(first: &mut [u8], second: &mut [u8], third: &mut [u8]) {
    for ((first, second), third) in first.iter_mut().zip(second).zip(third) {
        let (luma, blue, red) = (i16::from(*first), i16::from(*second) - 128, i16::from(*third) - 128);
        let channel = |chroma: i16| (luma + ((chroma + 64) >> 7)).clamp(0, 255) as u8;
        (*first, *second, *third) = (channel(179 * red), channel(-44 * blue - 91 * red), channel(227 * blue));
    }
}

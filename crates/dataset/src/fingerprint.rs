//! A small summary of a picture that survives resizing and recompression.

use ocellus_core::{Prepare, Shape};
use ocellus_picture::{Decoded, prepare};
use serde::{Deserialize, Serialize};

use crate::alignment::{self, Detail};

const SIDE: usize = 16;
/// Pictures with less, such as patches of sea or sky, all look like copies.
const LEAST_CONTRAST: u16 = 3 * 16;

/// A mirror-invariant point, near to those of similar pictures.
pub type Sketch = [i16; SIDE * SIDE / 4];

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Fingerprint {
    pub shape: Shape,
    /// The picture in grey, squeezed into a square.
    #[serde(with = "serde_bytes")]
    cells: [u8; SIDE * SIDE],
    /// The mean of red, green and blue.
    tint: [u8; 3],
    /// The standard deviation of the cells, in sixteenths of a level.
    contrast: u16,
    /// Red, green and blue in 4 x 4 cells.
    #[serde(with = "serde_bytes")]
    colours: [u8; 48],
    /// Absent in a picture too small to tell a scene from a look-alike.
    pub(crate) detail: Option<Box<Detail>>,
}

impl Fingerprint {
    pub fn of(decoded: &Decoded) -> Self {
        let square = decoded.squeezed(SIDE);
        let channels = square.shape.channels;
        let tint = [0, 1, 2].map(|channel| {
            mean(square.bytes()[channel % channels..].iter().step_by(channels).map(|&value| value.into()))
                as u8
        });
        let bytes = square.bytes();
        let colours = std::array::from_fn(|index| {
            let corner = index / 12 * 4 * SIDE + index / 3 % 4 * 4;
            let value =
                |cell: usize| bytes[(corner + cell / 4 * SIDE + cell % 4) * channels + index % 3 % channels];
            ((0..16).map(|cell| u16::from(value(cell))).sum::<u16>() / 16) as u8
        });
        let is_large = decoded.original.width.min(decoded.original.height) >= alignment::SIDE;
        let detail =
            || Detail::of(&prepare(decoded.squeezed(alignment::SIDE), &[Prepare::Gray]).bytes()).into();
        let cells: [u8; SIDE * SIDE] =
            prepare(square, &[Prepare::Gray]).bytes()[..].try_into().expect("the square has these sides");
        let [level, square] = [1, 2].map(|power| mean(cells.iter().map(|&cell| u32::from(cell).pow(power))));
        let contrast = (16.0 * (square - level * level).max(0.0).sqrt()) as u16;
        Self { shape: decoded.original, cells, tint, contrast, colours, detail: is_large.then(detail) }
    }

    /// In levels, and never less than what noise makes.
    pub fn cell_difference(&self, other: &Self) -> f32 {
        root_mean_square(&self.cells, &other.cells) + 0.25
    }

    pub fn colour_difference(&self, other: &Self) -> f32 {
        root_mean_square(&self.colours, &other.colours) + 2.0
    }

    /// The difference from `other` or its mirror image, as a share of what copies of one picture can have.
    pub fn distance(&self, other: &Self) -> f32 {
        let both_in_color = self.shape.channels == 3 && other.shape.channels == 3;
        let is_blank = self.contrast.max(other.contrast) < LEAST_CONTRAST;
        if is_blank
            || both_in_color
                && self.tint.iter().zip(other.tint).any(|(ours, theirs)| ours.abs_diff(theirs) > 4)
        {
            return f32::INFINITY;
        }
        let mut mirrored = other.cells;
        mirrored.as_chunks_mut::<SIDE>().0.iter_mut().for_each(|row| row.reverse());
        let difference = |cells| root_mean_square(&self.cells, cells);
        difference(&other.cells).min(difference(&mirrored)) / self.tolerance().max(other.tolerance())
    }

    /// The root mean square difference between the cells of copies, at most.
    pub fn tolerance(&self) -> f32 {
        0.5 + 0.06 * f32::from(self.contrast) / 16.0
    }

    /// The [sketch](Self::sketch) without the picture's brightness and contrast.
    pub fn outline(&self) -> Sketch {
        let mut values = self.sketch().map(f32::from);
        let level = values.iter().step_by(2).sum::<f32>() / (values.len() / 2) as f32;
        values.iter_mut().step_by(2).for_each(|value| *value -= level);
        let length = values.iter().map(|value| value * value).sum::<f32>().sqrt() + 1.0;
        values.map(|value| (4096.0 * value / length) as i16)
    }

    /// Sums and absolute differences of 2 x 2 blocks and their mirror images. The distance between two
    /// sketches is at most [`SKETCH_GAIN`] times the root mean square difference of their cells.
    pub fn sketch(&self) -> Sketch {
        let block = |x: usize, y: usize| {
            let cell = |offset: usize| i16::from(self.cells[2 * (y * SIDE + x) + offset]);
            [0, 1, SIDE, SIDE + 1].into_iter().map(cell).sum::<i16>()
        };
        std::array::from_fn(|index| {
            let (x, y) = (index / 2 % (SIDE / 4), index / (SIDE / 2));
            let (left, right) = (block(x, y), block(SIDE / 2 - 1 - x, y));
            if index % 2 == 0 { left + right } else { (left - right).abs() }
        })
    }
}

/// The square root of 8 x 256: eight cells go into each pair of values.
pub const SKETCH_GAIN: f32 = 45.26;

fn root_mean_square(ours: &[u8], theirs: &[u8]) -> f32 {
    let squares = ours.iter().zip(theirs).map(|(ours, &theirs)| u32::from(ours.abs_diff(theirs)).pow(2));
    (squares.sum::<u32>() as f32 / ours.len() as f32).sqrt()
}

/// Of one value for each cell.
fn mean(values: impl Iterator<Item = u32>) -> f32 {
    values.sum::<u32>() as f32 / (SIDE * SIDE) as f32
}

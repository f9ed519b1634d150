//! The seam that lets all windows of a picture share one computation of features.

use ndarray::Array3;

use crate::Picture;

/// An extractor whose row is a grid of cells, and which can lay that grid over a picture of any size.
pub trait Dense: Sync {
    /// The side of a cell, in pixels.
    fn cell(&self) -> usize;

    /// How many cells away a pixel can still change a cell's values.
    fn reach(&self) -> usize;

    /// By channel, cell row and cell column, in standard layout, which is also the order of a row.
    fn map(&self, picture: &Picture) -> Array3<f32>;
}

/// The rows of all windows on a [map](Dense::map), a cell apart, without copies: a feature of the window
/// at `x`, `y` is `values[offsets[feature] + y * stride + x]`.
pub struct Windows {
    /// At least [`SLACK`](Self::SLACK) values follow the last window's last.
    pub values: Vec<f32>,
    pub offsets: Vec<usize>,
    pub stride: usize,
    pub across: usize,
    pub down: usize,
}

/// A window by its column and row, with the score of the second class less that of the first.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Hit {
    pub x: usize,
    pub y: usize,
    pub margin: f32,
}

impl Windows {
    /// This many neighbouring windows can be read at once, even where some lie beyond the last.
    pub const SLACK: usize = 16;

    /// The windows of `width` x `height` cells that stay `border` cells clear of the map's edges.
    pub fn new(map: Array3<f32>, [width, height]: [usize; 2], border: usize) -> Self {
        let (channels, rows, stride) = map.dim();
        let lines = (0..channels).flat_map(|channel| (0..height).map(move |y| channel * rows + border + y));
        let offsets = lines.flat_map(|line| (0..width).map(move |x| line * stride + border + x)).collect();
        let mut values = map.into_raw_vec_and_offset().0;
        values.reserve_exact(Self::SLACK);
        values.extend([0.0; Self::SLACK]);
        let count = |cells: usize, window: usize| (cells + 1).saturating_sub(window + 2 * border);
        Self { values, offsets, stride, across: count(stride, width), down: count(rows, height) }
    }

    pub fn row(&self, x: usize, y: usize) -> impl Iterator<Item = f32> {
        self.offsets.iter().map(move |offset| self.values[offset + y * self.stride + x])
    }
}

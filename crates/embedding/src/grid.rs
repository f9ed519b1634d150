//! Layers that work on pictures. Channels come last, so a convolution is a linear layer over windows.

use ocellus_core::{NetworkError, Result};
use rten_tensor::prelude::*;

use crate::layers::{Linear, Rows, rows_mut};
use crate::weights::{ANY, Weights};

/// A picture with any number of channels: a row of them per place, from the top left.
pub struct Grid {
    pub width: usize,
    pub height: usize,
    pub places: Rows,
}

#[derive(Clone, Copy)]
pub struct Window {
    pub side: usize,
    pub stride: usize,
    /// Zeros on each side of the picture.
    pub padding: usize,
}

impl Grid {
    /// A place per position of the window, whose channels are all of the values under it.
    pub fn windows(&self, Window { side, stride, padding }: Window) -> Self {
        let [width, height] =
            [self.width, self.height].map(|length| (length + 2 * padding - side) / stride + 1);
        let channels = self.places.size(1);
        let source = self.places.data().expect("rows are contiguous");
        let mut places = Rows::zeros([width * height, side * side * channels]);
        for (index, place) in rows_mut(&mut places).enumerate() {
            // In the padded picture.
            let (left, top) = (index % width * stride, index / width * stride);
            let (start, end) = (left.max(padding), (left + side).min(self.width + padding));
            for y in top.max(padding)..(top + side).min(self.height + padding) {
                let line = &source[((y - padding) * self.width + start - padding) * channels..];
                let line = &line[..(end - start) * channels];
                place[((y - top) * side + start - left) * channels..][..line.len()].copy_from_slice(line);
            }
        }
        Self { width, height, places }
    }

    /// The greatest value of each channel in each window, or zero if that is more.
    pub fn rectified_max_pool(&self, window: Window) -> Self {
        let mut windows = self.windows(window);
        let mut places = Rows::zeros([windows.places.size(0), self.places.size(1)]);
        for (greatest, window) in rows_mut(&mut places).zip(rows_mut(&mut windows.places)) {
            for place in window.chunks_exact(greatest.len()) {
                greatest.iter_mut().zip(place).for_each(|(greatest, value)| *greatest = greatest.max(*value));
            }
        }
        Self { places, ..windows }
    }

    #[must_use]
    pub fn rectified(mut self) -> Self {
        self.places.apply(|value| value.max(0.0));
        self
    }
}

pub struct Convolution {
    pub window: Window,
    pub linear: Linear,
}

impl Convolution {
    /// The side of the square kernels under `name`, and a row per kernel in the order of [`Grid::windows`].
    pub fn kernels(weights: &Weights, name: &str, inputs: usize) -> Result<(usize, Rows)> {
        let kernels = weights.tensor(&format!("{name}.weight"), [ANY, inputs, ANY, ANY])?;
        let [outputs, _, side, width] = kernels.shape();
        (side == width).ok_or_else(|| NetworkError::Misfit { name: name.into() })?;
        Ok((side, Rows::from_data([outputs, side * side * inputs], kernels.permuted([0, 2, 3, 1]).to_vec())))
    }

    pub fn apply(&self, input: &Grid) -> Grid {
        let windows = input.windows(self.window);
        Grid { places: self.linear.apply(windows.places.view()), ..windows }
    }
}

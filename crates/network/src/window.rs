//! The windows of convolutions and of pooling.

use std::ops::Range;

use ndarray::Array2;
use ocellus_artifact::stored;

use crate::map::FeatureMap;

const LARGEST_SIDE: usize = 64;

#[derive(Clone, Copy)]
pub struct Window {
    pub side: usize,
    pub stride: usize,
    /// On each side of the picture.
    pub padding: usize,
}
stored! { Window { side: usize, stride: usize, padding: usize } }

impl Window {
    /// How much shorter than the input the run of window positions is, if the window makes sense.
    pub(crate) fn margin(self) -> Option<usize> {
        let is_sound = self.side <= LARGEST_SIDE && self.stride > 0;
        is_sound.then(|| self.side.checked_sub(self.padding.checked_mul(2)?)?.checked_sub(1))?
    }

    /// The width and height of the output.
    pub(crate) fn size(self, input: &FeatureMap) -> [usize; 2] {
        [input.width, input.height].map(|length| (length + 2 * self.padding - self.side) / self.stride + 1)
    }

    /// For these places of the output, the values under the window, line by line. The padding is zeros.
    pub(crate) fn unfold(self, input: &FeatureMap, places: Range<usize>) -> Array2<f32> {
        let channels = input.channels();
        self.visit(input, places, self.side.pow(2) * channels, 0.0, |row, at, values| {
            row[at * channels..][..channels].copy_from_slice(values);
        })
    }

    /// For these places of the output, the greatest value of each channel under the window.
    pub(crate) fn max_pool(self, input: &FeatureMap, places: Range<usize>) -> Array2<f32> {
        self.visit(input, places, input.channels(), f32::MIN, |row, _, values| {
            row.iter_mut().zip(values).for_each(|(greatest, value)| *greatest = greatest.max(*value));
        })
    }

    /// Hands `take` a place's row, with each position in its window that lies in the input, and the values there.
    fn visit(
        self,
        input: &FeatureMap,
        places: Range<usize>,
        length: usize,
        start: f32,
        take: impl Fn(&mut [f32], usize, &[f32]),
    ) -> Array2<f32> {
        let (Self { side, stride, padding }, [width, _]) = (self, self.size(input));
        let mut rows = Array2::from_elem((places.len(), length), start);
        for (place, row) in places.zip(rows.outer_iter_mut().filter_map(|row| row.into_slice())) {
            // In the padded picture.
            let (left, top) = (place % width * stride, place / width * stride);
            let columns = left.max(padding)..(left + side).min(input.width + padding);
            for y in top.max(padding)..(top + side).min(input.height + padding) {
                let line = input.rows_from((y - padding) * input.width + columns.start - padding);
                columns
                    .clone()
                    .zip(line)
                    .for_each(|(x, values)| take(row, (y - top) * side + x - left, values));
            }
        }
        rows
    }
}

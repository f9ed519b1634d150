//! What passes from layer to layer.

use ndarray::Array2;

/// A row of channels for each place in a picture, from the top left.
#[derive(Clone)]
pub struct Grid {
    pub width: usize,
    pub height: usize,
    /// In standard layout.
    pub rows: Array2<f32>,
}

impl Grid {
    pub fn new(width: usize, height: usize, values: Vec<f32>) -> Self {
        let shape = (width * height, values.len() / (width * height));
        Self { width, height, rows: Array2::from_shape_vec(shape, values).expect("a row for each place") }
    }

    pub fn zeros(width: usize, height: usize, channels: usize) -> Self {
        Self { width, height, rows: Array2::zeros((width * height, channels)) }
    }

    pub fn channels(&self) -> usize {
        self.rows.ncols()
    }

    pub fn values(&self) -> &[f32] {
        self.rows.as_slice().expect("rows are in standard layout")
    }

    pub fn values_mut(&mut self) -> &mut [f32] {
        self.rows.as_slice_mut().expect("rows are in standard layout")
    }

    pub fn places(&self) -> std::slice::ChunksExact<'_, f32> {
        self.values().chunks_exact(self.channels())
    }

    pub fn places_mut(&mut self) -> std::slice::ChunksExactMut<'_, f32> {
        let channels = self.channels();
        self.values_mut().chunks_exact_mut(channels)
    }

    /// Each place becomes two by two, with a quarter of its channels each: the top left's first, the bottom right's last.
    pub fn depth_to_space(&self) -> Self {
        let mut values = Vec::with_capacity(self.rows.len());
        for line in self.values().chunks(self.width * self.channels()) {
            for half in 0..2 {
                line.chunks(self.channels() / 2).skip(half).step_by(2).for_each(|pair| values.extend(pair));
            }
        }
        Self::new(2 * self.width, 2 * self.height, values)
    }

    /// The reverse of [`depth_to_space`](Self::depth_to_space).
    pub fn space_to_depth(&self) -> Self {
        let (mut values, pair) = (Vec::with_capacity(self.rows.len()), 2 * self.channels());
        for lines in self.values().chunks(self.width * pair) {
            let (upper, lower) = lines.split_at(lines.len() / 2);
            for (upper, lower) in upper.chunks(pair).zip(lower.chunks(pair)) {
                values.extend(upper);
                values.extend(lower);
            }
        }
        Self::new(self.width / 2, self.height / 2, values)
    }
}

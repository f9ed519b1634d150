//! What passes from layer to layer.

use ndarray::{Array2, ArrayView2};
use ocellus_math::add_scaled;

/// A row of features for each place in a picture, from the top left. In a transformer, the class token comes first.
#[derive(Clone)]
pub struct FeatureMap {
    /// In places.
    pub width: usize,
    pub height: usize,
    pub(crate) has_class_token: bool,
    /// Runs of rows, each a unit of work for one thread. All but the last have one length.
    pub(crate) bands: Vec<Array2<f32>>,
}

impl FeatureMap {
    pub fn channels(&self) -> usize {
        self.bands[0].ncols()
    }

    pub fn class_token(&self) -> Option<&[f32]> {
        self.rows_from(0).next().filter(|_| self.has_class_token)
    }

    /// There are none if only the class token was asked for.
    pub fn places(&self) -> impl Iterator<Item = &[f32]> {
        self.rows_from(self.has_class_token.into())
    }

    /// The mean over the places.
    pub fn mean(&self) -> Vec<f32> {
        let (mut mean, share) = (vec![0.0; self.channels()], 1.0 / (self.width * self.height) as f32);
        self.places().for_each(|place| add_scaled(&mut mean, share, place));
        mean
    }

    pub(crate) fn len(&self) -> usize {
        self.bands.iter().map(Array2::nrows).sum()
    }

    #[inline]
    pub(crate) fn rows_from(&self, first: usize) -> impl Iterator<Item = &[f32]> {
        let (length, channels) = self.bands[0].dim();
        let (band, row) = (first / length, first % length);
        let starts = std::iter::once(row * channels).chain(std::iter::repeat(0));
        self.bands[band..]
            .iter()
            .zip(starts)
            .flat_map(move |(band, start)| values(band.view())[start..].chunks_exact(channels))
    }
}

pub fn values(rows: ArrayView2<'_, f32>) -> &[f32] {
    rows.to_slice().expect("rows are in standard layout")
}

pub fn rows_mut(rows: &mut Array2<f32>) -> impl Iterator<Item = &mut [f32]> {
    rows.outer_iter_mut().filter_map(|row| row.into_slice())
}

//! What every architecture provides.

use crate::grid::Grid;

pub trait Network: Send + Sync {
    fn features(&self) -> usize;

    /// `picture` has three normalised channels.
    fn embed(&self, picture: &Grid) -> Vec<f32>;
}

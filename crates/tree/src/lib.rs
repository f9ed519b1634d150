//! Decision trees for every family that grows them. This crate knows nothing of losses or ensembles' rules.
//!
//! Rows are [`Binned`] once. Each tree is then [grown](grow) towards a [`Target`], given [`Leaves`] by
//! its family, and added to an [`Ensemble`].
//!
//! ```
//! use ndarray::array;
//! use ocellus_tree::{Binned, Growth, Penalty, Target, grow};
//!
//! let binned = Binned::from_bytes(array![[7, 10], [7, 20], [7, 40], [7, 50]], 256);
//! let target = Target::gradients(&[1.0, 1.0, -1.0, -1.0], &[1.0; 4], Penalty::NONE);
//! let grown = grow(&binned, &target, &Growth::new(2, &binned.all_features()));
//! let steps: Vec<f64> = grown.leaves().map(|leaf| Penalty::NONE.step(&leaf.sums)).collect();
//! assert_eq!(steps, [-1.0, 1.0]);
//! assert_eq!((grown.tree().splits[0].feature, grown.tree().splits[0].threshold), (1, 30.0));
//! assert_eq!(binned.leaves(&grown.tree()), [0, 0, 1, 1]);
//! ```

mod bins;
mod block;
mod cuts;
mod ensemble;
mod export;
mod family;
mod fitted;
mod grow;
mod grown;
mod histogram;
mod memory;
#[cfg(test)]
mod peer_tests;
mod route;
mod sampling;
mod scan;
mod search;
mod sharing;
mod slots;
mod stumps;
mod target;
#[cfg(test)]
mod tests;
mod tree;

pub use bins::{Binned, MOST_BINS, check_max_bin};
pub use ensemble::{Ensemble, Leaves, Member, Tally};
pub use family::TreeFamily;
pub use fitted::{Kind, TreeModel, export_outputs, scores_from_outputs};
pub use grow::{Growth, grow, sample_features};
pub use grown::{Branch, Grown, Importances, Node};
pub use memory::Demand;
pub use sampling::{Sample, Sampling};
pub use sharing::SharedFold;
pub use stumps::Stumps;
pub use target::{Penalty, Target};
pub use tree::{Split, Tree};

/// Sums and cuts are handled this many at a time, whatever the processor, so that all give the same trees.
const LANES: usize = 16;

//! Randomness comes from the pipeline's seed and an item's own index, never from thread or order.

use rand::SeedableRng;

use crate::Digest;

/// A generator whose stream is fixed across platforms and releases.
pub type Generator = rand_chacha::ChaCha8Rng;

/// The generator of item `index` (a fold, a tree, a picture) for one purpose.
pub fn generator(seed: u64, purpose: &str, index: u64) -> Generator {
    Generator::from_seed(Digest::of(purpose.as_bytes()).child(seed).child(index).0)
}

//! A cascade over all windows of a map.
//!
//! Neighbouring windows have their features side by side, so a vector takes a run of them through every
//! test of a tree, with plain loads and no branch, in about the time that one window takes down one path.

use ocellus_core::{Hit, Windows};
use ocellus_math::simd::prelude::*;
use ocellus_math::vectorized;

use crate::trees::{MOST_DEPTH, Test, Trees};

/// The windows whose sum never falls below a floor, row by row.
pub fn sift(trees: &Trees, depth: usize, windows: &Windows) -> Vec<Hit> {
    let place = |&Test { probe, threshold }: &Test| Placed {
        offsets: [probe.0, probe.1].map(|feature| windows.offsets[feature as usize]),
        factor: probe.factor(),
        threshold,
    };
    let sieve = Sieve { tests: trees.tests.iter().map(place).collect(), trees, windows };
    vectorized!(simd => match depth {
        1 => sieve.hits::<_, 2>(simd),
        2 => sieve.hits::<_, 4>(simd),
        3 => sieve.hits::<_, 8>(simd),
        4 => sieve.hits::<_, 16>(simd),
        _ => sieve.hits::<_, { 1 << MOST_DEPTH }>(simd),
    })
}

struct Sieve<'a> {
    tests: Vec<Placed>,
    trees: &'a Trees,
    windows: &'a Windows,
}

/// A test with its features' places in the map.
struct Placed {
    offsets: [usize; 2],
    factor: f32,
    threshold: f32,
}

impl Sieve<'_> {
    #[inline(always)]
    fn hits<S: Simd, const LEAVES: usize>(&self, simd: S) -> Vec<Hit> {
        let Windows { values, stride, across, down, .. } = self.windows;
        let mut hits = Vec::new();
        for y in 0..*down {
            for x in (0..*across).step_by(S::f32s::LEN) {
                let run = S::f32s::LEN.min(across - x);
                let (mut alive, sums) =
                    self.run::<S, LEAVES>(simd, &values[y * stride + x..], (1 << run) - 1);
                while alive != 0 {
                    let lane = alive.trailing_zeros() as usize;
                    hits.push(Hit { x: x + lane, y, margin: sums.as_slice()[lane] });
                    alive &= alive - 1;
                }
            }
        }
        hits
    }

    /// A bit for each window of a run that is still `alive` after the last tree, and their sums.
    #[inline(always)]
    fn run<S: Simd, const LEAVES: usize>(&self, simd: S, values: &[f32], mut alive: u64) -> (u64, S::f32s) {
        let mut sums = S::f32s::splat(simd, 0.0);
        let trees = self.tests.chunks_exact(LEAVES - 1).zip(self.trees.leaves.as_chunks::<LEAVES>().0);
        for ((tests, leaves), &floor) in trees.zip(&self.trees.floors) {
            sums += leaf_values(simd, tests, leaves, values);
            alive &= sums.simd_ge(floor).to_bitmask();
            if alive == 0 {
                break;
            }
        }
        (alive, sums)
    }
}

/// From the leaves up, each test chooses between the values of its two children.
#[inline(always)]
fn leaf_values<S: Simd, const LEAVES: usize>(
    simd: S,
    tests: &[Placed],
    leaves: &[f32; LEAVES],
    values: &[f32],
) -> S::f32s {
    let mut level = [S::f32s::splat(simd, 0.0); LEAVES];
    for at in 0..LEAVES {
        level[at] = S::f32s::splat(simd, leaves[at]);
    }
    for depth in (0..LEAVES.ilog2()).rev() {
        for at in 0..1 << depth {
            let Placed { offsets: [first, second], factor, threshold } = tests[(1 << depth) - 1 + at];
            let first = S::f32s::from_slice(simd, &values[first..first + S::f32s::LEN]);
            let second = S::f32s::from_slice(simd, &values[second..second + S::f32s::LEN]);
            level[at] = (first - second * factor).simd_gt(threshold).select(level[2 * at + 1], level[2 * at]);
        }
    }
    level[0]
}

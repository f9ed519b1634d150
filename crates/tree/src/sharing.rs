//! The work that a search's candidates share in any tree family.

use std::collections::BTreeMap;

use ndarray::Axis;
use ocellus_core::{Fold, Shared, Sink};
use ocellus_math::vectorized;

use crate::block::{BLOCK_ROWS, Block};
use crate::{Binned, Member, Tally, scores_from_outputs};

/// One fold's training rows, binned in each way that a candidate asks for, and its held-out rows.
pub struct SharedFold {
    binned: BTreeMap<usize, Binned>,
    held_out: Vec<Block>,
    held_out_rows: usize,
}

impl SharedFold {
    pub fn share(fold: &Fold, max_bins: impl Iterator<Item = usize>) -> Shared {
        let mut binned = BTreeMap::new();
        for bins in max_bins {
            binned.entry(bins).or_insert_with(|| Binned::new(fold.train.rows, bins));
        }
        let blocks = fold.held_out.axis_chunks_iter(Axis(0), BLOCK_ROWS).map(|rows| {
            let mut block = Block::default();
            vectorized!(simd => block.fill(simd, rows));
            block
        });
        Box::new(Self { binned, held_out: blocks.collect(), held_out_rows: fold.held_out.nrows() })
    }

    pub fn of(shared: &Shared) -> &Self {
        shared.downcast_ref().expect("a sweep is given what its family shared")
    }

    /// `max_bins` is one of those that the fold was shared for.
    pub fn binned(&self, max_bins: usize) -> &Binned {
        &self.binned[&max_bins]
    }

    /// Outputs for the held-out rows, all at `start`.
    pub fn tally(&self, start: &[f32]) -> Tally<'_> {
        Tally::new(&self.held_out, self.held_out_rows, start)
    }

    /// Scores a booster's candidates that differ only in their number of `rounds`, in one run to the
    /// largest. `run` gives each round's trees, and may end early.
    pub fn sweep_rounds(
        &self,
        rounds: impl Iterator<Item = usize>,
        start: &[f32],
        run: impl Iterator<Item = Vec<Member>>,
        sink: &mut Sink,
    ) {
        let mut stops: Vec<_> = rounds.zip(0..).collect();
        stops.sort_unstable();
        let (mut tally, mut run, mut done) = (self.tally(start), run.fuse(), 0);
        for (rounds, candidate) in stops {
            run.by_ref().take(rounds - done).for_each(|members| tally.add(&members));
            done = rounds;
            sink(candidate, scores_from_outputs(tally.sums()));
        }
    }
}

//! Trees whose leaves add up to a few outputs per row.

use ndarray::{Array2, ArrayView2, ArrayViewMut2, Axis};
use ocellus_artifact::stored;
use ocellus_core::{LearningError, Result};
use ocellus_math::simd::Simd;
use ocellus_math::vectorized;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::Tree;
use crate::block::{BLOCK_ROWS, Block};

#[derive(Clone, Debug, PartialEq)]
pub struct Ensemble {
    pub features: usize,
    /// Each output before any tree is added.
    pub start: Vec<f32>,
    pub members: Vec<Member>,
}
stored! { Ensemble { features: usize, start: Vec<f32>, members: Vec<Member> } }

#[derive(Clone, Debug, PartialEq)]
pub struct Member {
    pub tree: Tree,
    pub leaves: Leaves,
}
stored! { Member { tree: Tree, leaves: Leaves } }

/// What each leaf of a tree adds.
// Model files hold these by position: add new ones at the end.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Leaves {
    /// A value to one output, the same for all leaves.
    Single { output: u32, values: Vec<f32> },
    /// Values to any outputs: leaf `i` has `terms[bounds[i]..bounds[i + 1]]`.
    Several { bounds: Vec<u32>, terms: Vec<(u32, f32)> },
}

impl Ensemble {
    /// One row of outputs per row.
    pub fn sums(&self, rows: ArrayView2<f32>) -> Result<Array2<f32>> {
        (rows.ncols() == self.features)
            .ok_or(LearningError::OtherFeatures { found: rows.ncols(), wanted: self.features })?;
        let mut sums = Array2::zeros((rows.nrows(), self.start.len()));
        let blocks = sums.axis_chunks_iter_mut(Axis(0), BLOCK_ROWS).into_par_iter();
        blocks.zip(rows.axis_chunks_iter(Axis(0), BLOCK_ROWS)).for_each_init(
            Block::default,
            |block, (sums, rows)| {
                ocellus_core::check_interrupt();
                let mut outputs = Outputs::new(&self.start);
                vectorized!(simd => block.fill(simd, rows));
                vectorized!(simd => outputs.add(simd, block, &self.members));
                outputs.write(sums);
            },
        );
        Ok(sums)
    }

    /// Whether it can score any row. An ensemble from a file may not.
    pub fn is_sound(&self) -> bool {
        let outputs = self.start.len();
        let sound = |member: &Member| {
            member.tree.is_sound(self.features) && member.leaves.is_sound(member.tree.leaf_count(), outputs)
        };
        outputs > 0 && self.members.iter().all(sound)
    }
}

impl Leaves {
    /// From each leaf's value for every output. Zeros take no room.
    pub fn several(leaves: impl Iterator<Item = impl Iterator<Item = f32>>) -> Self {
        let (mut bounds, mut terms) = (vec![0], Vec::new());
        for values in leaves {
            terms.extend((0..).zip(values).filter(|(_, value)| *value != 0.0));
            bounds.push(terms.len() as u32);
        }
        Self::Several { bounds, terms }
    }

    fn is_sound(&self, leaves: usize, outputs: usize) -> bool {
        match self {
            Self::Single { output, values } => values.len() == leaves && (*output as usize) < outputs,
            Self::Several { bounds, terms } => {
                let spans = bounds.len() == leaves + 1
                    && bounds.is_sorted()
                    && bounds[leaves] as usize == terms.len();
                spans && terms.iter().all(|(output, _)| (*output as usize) < outputs)
            }
        }
    }
}

/// The running outputs of fixed rows while an ensemble is still growing. They equal [`Ensemble::sums`].
pub struct Tally<'a> {
    blocks: &'a [Block],
    outputs: Vec<Outputs>,
    shape: (usize, usize),
}

impl<'a> Tally<'a> {
    pub(crate) fn new(blocks: &'a [Block], rows: usize, start: &[f32]) -> Self {
        let outputs = blocks.iter().map(|_| Outputs::new(start)).collect();
        Self { blocks, outputs, shape: (rows, start.len()) }
    }

    pub fn add(&mut self, members: &[Member]) {
        for (outputs, block) in self.outputs.iter_mut().zip(self.blocks) {
            vectorized!(simd => outputs.add(simd, block, members));
        }
    }

    pub fn sums(&self) -> Array2<f32> {
        let mut sums = Array2::zeros(self.shape);
        sums.axis_chunks_iter_mut(Axis(0), BLOCK_ROWS)
            .zip(&self.outputs)
            .for_each(|(sums, outputs)| outputs.write(sums));
        sums
    }
}

/// One block's sums, output by output.
struct Outputs(Vec<[f32; BLOCK_ROWS]>);

impl Outputs {
    fn new(start: &[f32]) -> Self {
        Self(start.iter().map(|&value| [value; BLOCK_ROWS]).collect())
    }

    #[inline(always)]
    fn add<S: Simd>(&mut self, simd: S, block: &Block, members: &[Member]) {
        for member in members {
            let reached = block.leaves(simd, &member.tree);
            match &member.leaves {
                Leaves::Single { output, values } => {
                    for (sum, &leaf) in self.0[*output as usize].iter_mut().zip(&reached) {
                        *sum += values[leaf as usize];
                    }
                }
                Leaves::Several { bounds, terms } => {
                    for (row, &leaf) in reached.iter().enumerate() {
                        let terms =
                            &terms[bounds[leaf as usize] as usize..bounds[leaf as usize + 1] as usize];
                        terms.iter().for_each(|&(output, value)| self.0[output as usize][row] += value);
                    }
                }
            }
        }
    }

    fn write(&self, mut sums: ArrayViewMut2<f32>) {
        sums.indexed_iter_mut().for_each(|((row, output), sum)| *sum = self.0[output][row]);
    }
}

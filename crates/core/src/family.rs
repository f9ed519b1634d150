//! The seam between a learner and everything that uses one.

use std::any::Any;

use ndarray::ArrayView2;

use crate::{ClassId, Component, Explanation, Graph, Hit, Params, Part, Result, Scores, Value, Windows};

/// A learning algorithm. No result may depend on the number of threads.
pub trait Family: Component {
    fn fit(&self, params: &Params, train: &Training) -> Result<Box<dyn Model>>;

    /// Reads back what [`Model::save`] wrote, in this or any earlier release.
    fn load(&self, part: &Part) -> Result<Box<dyn Model>>;

    /// Partitions the candidates, by position, into groups that share work in one [`sweep`](Self::sweep).
    /// A (fold, group) is the unit of threading, caching and resuming.
    fn groups(&self, candidates: &[Params]) -> Vec<Vec<usize>> {
        (0..candidates.len()).map(|index| vec![index]).collect()
    }

    /// Work that all groups of one fold can use, such as distances or bins. A group's scores must not
    /// depend on which other groups are among the `candidates`.
    fn share(&self, _candidates: &[Params], _fold: &Fold) -> Result<Shared> {
        Ok(Box::new(()))
    }

    /// Gives `sink` the held-out scores of each candidate of one group, with its position in the group.
    fn sweep(&self, group: &[Params], fold: &Fold, _shared: &Shared, sink: &mut Sink) -> Result<()> {
        for (index, params) in group.iter().enumerate() {
            sink(index, self.fit(params, &fold.train)?.scores(fold.held_out)?);
        }
        Ok(())
    }

    /// Whether scores become probabilities only through a factor fitted to out-of-fold scores.
    fn needs_calibration(&self) -> bool {
        false
    }

    /// The bytes, beyond the rows themselves, that sweeping one fold on every thread takes when it is
    /// given [`Training::memory`] of `budget`. More than `budget` means that it cannot be done.
    fn memory(&self, size: ProblemSize, _candidates: &[Params], _budget: usize) -> usize {
        size.rows * size.features * size_of::<f32>()
    }

    /// A few quick, sensible candidates that between them take each path of `fit` and `sweep`. The
    /// conformance suite runs them.
    fn trial_candidates(&self) -> Vec<Params> {
        vec![Params::default()]
    }
}

/// A fitted model: plain data that scores rows.
pub trait Model: Any + Send + Sync {
    /// A row's scores do not depend on the other rows.
    fn scores(&self, rows: ArrayView2<f32>) -> Result<Scores>;

    /// For two classes, the windows that may be of the second, if the model has a quicker way to find them
    /// than scoring every row. Their margins are those of [`scores`](Self::scores).
    fn sift(&self, _windows: &Windows) -> Option<Vec<Hit>> {
        None
    }

    fn save(&self) -> Part;

    /// [`scores`](Self::scores) as nodes of a graph, up to a constant for each row.
    fn export<'g>(&self, _rows: Value<'g>) -> Result<Value<'g>> {
        Err(Graph::refusal(self.save().name))
    }

    /// The same for a model that was just fitted and for one that was loaded.
    fn explain(&self) -> Vec<Explanation> {
        Vec::new()
    }
}

/// Rows to learn from. Some of the classes may have no row.
#[derive(Clone, Copy)]
pub struct Training<'a> {
    /// Finite values in standard layout.
    pub rows: ArrayView2<'a, f32>,
    pub labels: &'a [ClassId],
    /// Positive, and 1 on average.
    pub weights: &'a [f32],
    pub classes: usize,
    pub seed: u64,
    /// The bytes that the fit may use.
    pub memory: usize,
}

/// One split of a cross-validation. The held-out labels are not here: a family never sees them.
#[derive(Clone, Copy)]
pub struct Fold<'a> {
    pub train: Training<'a>,
    pub held_out: ArrayView2<'a, f32>,
}

#[derive(Clone, Copy, Debug)]
pub struct ProblemSize {
    pub rows: usize,
    pub held_out: usize,
    pub features: usize,
    pub classes: usize,
}

/// Whatever [`Family::share`] made, for that family to downcast.
pub type Shared = Box<dyn Any + Send + Sync>;

pub type Sink<'a> = dyn FnMut(usize, Scores) + Send + 'a;

//! A cheap stand-in for the Hessian: the features' covariance, as if all rows were equally curved.
//!
//! Features of pictures are strongly correlated, and without it most steps would go into learning that.

use faer::linalg::solvers::{Llt, Solve};
use faer::{Mat, MatMut, Side};
use ndarray::{Array2, ArrayView1, ArrayView2, Axis, s};
use ocellus_core::Result;
use ocellus_math::product;

use crate::model::overflow;

/// Features are split into blocks of at most this many, and their correlation across blocks is ignored.
const MOST_FEATURES: usize = 3072;
/// The covariance is estimated from about this many rows per feature of a block.
const ROWS_PER_FEATURE: usize = 3;
/// As a share of a feature's squared mean. Without it, a constant feature's rounding errors are amplified.
const LEAST_VARIANCE: f32 = 1e-8;
/// The factors are renewed when the ratio of penalty to curvature has changed this many times over.
const STALE: f64 = 3.0;

pub struct Whitening {
    rows: f64,
    /// For each block, the sum over all rows of the centred features' products.
    scatters: Vec<Array2<f32>>,
    /// Of each scatter, plus `ridge` on the diagonal.
    factors: Vec<Llt<f32>>,
    ridge: f64,
    curvature: f64,
}

/// About the most that is allocated, which also covers a [`Span`](crate::span::Span).
pub fn bytes(rows: usize, features: usize) -> usize {
    let block = features.min(MOST_FEATURES);
    let sample = rows.min(2 * ROWS_PER_FEATURE * block);
    (3 * features * block.min(rows) + 2 * sample * block) * size_of::<f32>()
}

impl Whitening {
    pub fn new(rows: ArrayView2<f32>, mean: ArrayView1<f32>) -> Self {
        let block = rows.ncols().div_ceil(rows.ncols().div_ceil(MOST_FEATURES).max(1)).max(1);
        let stride = (rows.nrows() / (ROWS_PER_FEATURE * block).max(2048)).max(1);
        let sample = rows.slice(s![..;stride, ..]);
        let scatter = |(features, mean): (ArrayView2<f32>, ArrayView1<f32>)| {
            let centred = &features - &mean;
            let mut scatter = product(centred.t(), centred.view()) * stride as f32;
            scatter.diag_mut().scaled_add(LEAST_VARIANCE * rows.nrows() as f32, &mean.pow2());
            scatter
        };
        let blocks = sample.axis_chunks_iter(Axis(1), block).zip(mean.axis_chunks_iter(Axis(0), block));
        let scatters = blocks.map(scatter).collect();
        Self { rows: rows.nrows() as f64, scatters, factors: Vec::new(), ridge: 0.0, curvature: 0.0 }
    }

    /// Follows the rows' mean `curvature` and the penalty.
    pub fn adapt(&mut self, curvature: f64, l2: f64) -> Result<()> {
        self.curvature = curvature.max(1e-10);
        let ridge = (l2 / self.curvature).max(1e-12);
        if !(self.ridge / STALE..=self.ridge * STALE).contains(&ridge) {
            self.ridge = ridge;
            self.factors.clear();
            let factors = self.scatters.iter().map(|scatter| factorise(scatter, ridge as f32));
            self.factors = factors.collect::<Result<_>>()?;
        }
        Ok(())
    }

    /// Divides each output's weights and its last element, the bias, by the stand-in.
    pub fn solve(&self, point: &Array2<f32>) -> Array2<f32> {
        let mut result = point / self.curvature as f32;
        let (outputs, length) = result.dim();
        result.column_mut(length - 1).mapv_inplace(|bias| bias / self.rows as f32);
        let values = result.as_slice_mut().expect("points are in standard layout");
        let mut rest = MatMut::from_column_major_slice_mut(values, length, outputs);
        for factor in &self.factors {
            let block;
            (block, rest) = rest.split_at_row_mut(factor.L().nrows());
            factor.solve_in_place(block);
        }
        result
    }
}

fn factorise(scatter: &Array2<f32>, ridge: f32) -> Result<Llt<f32>> {
    /// A larger diagonal keeps the matrix positive definite despite rounding.
    const INFLATION: f32 = 1.001;
    let entry = |row, column| scatter[[column, row]];
    let ridged =
        |row, column| if row == column { entry(row, row) * INFLATION + ridge } else { entry(row, column) };
    Mat::from_fn(scatter.nrows(), scatter.ncols(), ridged).llt(Side::Lower).map_err(|_| overflow())
}

//! One candidate to one model.

use ndarray::{Array1, Array2, ArrayView2};
use ocellus_artifact::Floats;
use ocellus_core::{Result, Training};

use crate::descent::descend;
use crate::lbfgs::Lbfgs;
use crate::linear::Linear;
use crate::loss::Loss;
use crate::model::{Regression, overflow};
use crate::newton::Newton;
use crate::params::{Settings, Solver};

/// A solver stops when a step promises less than this share of the objective.
const TOLERANCE: f64 = 1e-8;

/// The model, and the steps that the solver `auto` took.
pub fn fit(settings: &Settings, train: &Training) -> Result<(Regression, usize)> {
    let loss = Loss::new(train);
    let mut fitter = Fitter::new(train, &loss, TOLERANCE);
    Ok((fitter.fit(settings)?, fitter.steps))
}

/// Fits candidates in turn, each from the solution of the last that used the same solver.
pub struct Fitter<'a> {
    rows: ArrayView2<'a, f32>,
    classes: usize,
    loss: &'a Loss<'a>,
    tolerance: f64,
    /// Of the last minimisation.
    steps: usize,
    lbfgs: Option<Lbfgs<'a>>,
    newton: Option<Newton<'a>>,
}

impl<'a> Fitter<'a> {
    pub fn new(train: &'a Training, loss: &'a Loss, tolerance: f64) -> Self {
        Self {
            rows: train.rows.view(),
            classes: train.classes,
            loss,
            tolerance,
            steps: 0,
            lbfgs: None,
            newton: None,
        }
    }

    pub fn fit(&mut self, settings: &Settings) -> Result<Regression> {
        let (rows, loss) = (self.rows, self.loss);
        let (linear, costs) = if loss.outputs() == 0 {
            (Linear { weights: Array2::zeros((0, rows.ncols())), bias: Array1::zeros(0) }, Vec::new())
        } else if settings.solver == Solver::Descent {
            descend(rows, loss, settings)
        } else {
            let linear;
            (linear, self.steps) = self.minimise(settings)?;
            (linear, Vec::new())
        };
        if !linear.weights.iter().chain(&linear.bias).all(|value| value.is_finite()) {
            return Err(overflow());
        }
        let (outputs, reference, features) = (loss.classes.clone(), loss.reference, rows.ncols());
        let (weights, bias) = (Floats(linear.weights.iter().copied().collect()), linear.bias.to_vec());
        Ok(Regression { classes: self.classes, features, outputs, reference, weights, bias, costs })
    }

    fn minimise(&mut self, settings: &Settings) -> Result<(Linear, usize)> {
        let tolerance = settings.tol.map_or(self.tolerance, |tol| tol * tol);
        if !settings.is_smooth() {
            let newton = self.newton.get_or_insert_with(|| Newton::new(self.rows, self.loss));
            return Ok(newton.minimise(settings.penalty(), tolerance, settings.max_iter));
        }
        let lbfgs = self.lbfgs.take().map_or_else(|| Lbfgs::new(self.rows, self.loss), Ok)?;
        self.lbfgs.insert(lbfgs).minimise(settings.penalty().l2, tolerance, settings.max_iter)
    }
}

//! Sequential minimal optimisation of the dual problem, with the kernel matrix K in memory:
//!
//! ```text
//! maximise    y·β − ½ βᵀKβ                    β = y·α, with labels y = ±1
//! subject to  Σ β = 0,  lower ≤ β ≤ upper     the bounds are 0 and y·C·weight
//! gradient    g = y − Kβ
//! optimal if  gap = max {g : β < upper} − min {g : β > lower} ≤ 0
//! ```
//!
//! Each step moves weight from one row j to another row i, chosen as in Fan, Chen and Lin, "Working set
//! selection using second order information for training support vector machines" (2005).

use ocellus_math::simd::prelude::*;
use ocellus_math::{Aligned, vectorized};
use rayon::prelude::*;

/// Stands in for a curvature of zero, as between equal rows.
const LEAST_CURVATURE: f32 = 1e-12;

/// One row's part of the dual problem.
#[derive(Clone, Copy)]
pub struct Variable {
    pub beta: f64,
    pub lower: f64,
    pub upper: f64,
}

impl Variable {
    pub fn can_rise(&self) -> bool {
        self.beta < self.upper
    }

    pub fn can_fall(&self) -> bool {
        self.beta > self.lower
    }

    pub fn is_free(&self) -> bool {
        self.can_rise() && self.can_fall()
    }
}

/// A square kernel matrix whose lines are padded with zeros to whole vectors.
pub struct Gram {
    values: Aligned,
    pub diagonal: Aligned,
}

impl Gram {
    /// `fill` is given each row's position and its line.
    pub fn new(size: usize, fill: impl Fn(usize, &mut [f32]) + Sync) -> Self {
        let stride = size.next_multiple_of(Aligned::LANES);
        let mut values = Aligned::filled(size * stride, 0.0);
        let lines = values.par_chunks_mut(stride).enumerate().with_min_len(64);
        lines.for_each(|(row, line)| fill(row, &mut line[..size]));
        let mut diagonal = Aligned::filled(stride, 0.0);
        (0..size).for_each(|row| diagonal[row] = values[row * stride + row]);
        Self { values, diagonal }
    }

    #[inline(always)]
    fn line(&self, row: usize) -> &[f32] {
        &self.values[row * self.diagonal.len()..][..self.diagonal.len()]
    }
}

/// Improves `variables` and keeps `gradient` in step, until the gap is below `tolerance` or `most_steps`
/// are taken. Returns the number of steps.
pub fn solve(
    gram: &Gram,
    variables: &mut [Variable],
    gradient: &mut [f64],
    tolerance: f64,
    most_steps: usize,
) -> usize {
    let padded = |value| Aligned::filled(gram.diagonal.len(), value);
    let (rise_barrier, fall_barrier) = (padded(f32::NEG_INFINITY), padded(f32::INFINITY));
    let mut solver = Solver { gram, variables, gradient: padded(0.0), rise_barrier, fall_barrier };
    for (row, &slope) in gradient.iter().enumerate() {
        solver.gradient[row] = slope as f32;
        solver.set_barriers(row);
    }
    let steps = vectorized!(simd => solver.run(simd, tolerance as f32, most_steps));
    gradient.iter_mut().zip(&*solver.gradient).for_each(|(slope, &solved)| *slope = solved.into());
    steps
}

struct Solver<'a> {
    gram: &'a Gram,
    variables: &'a mut [Variable],
    gradient: Aligned,
    /// Added to the gradient, these take a row that is at its bound out of the running: 0 or ∓∞.
    rise_barrier: Aligned,
    fall_barrier: Aligned,
}

impl Solver<'_> {
    #[inline(always)]
    fn run<S: Simd>(&mut self, simd: S, tolerance: f32, most_steps: usize) -> usize {
        let (mut i, mut j, mut step) = (0, 0, 0.0);
        for steps in 0..most_steps {
            if steps.is_multiple_of(4096) {
                ocellus_core::check_interrupt();
            }
            let gap;
            (i, gap) = self.update_gradient(simd, i, j, step);
            if gap < tolerance || gap.is_nan() {
                return steps;
            }
            j = self.best_partner(simd, i);
            step = self.take_step(i, j);
        }
        self.update_gradient(simd, i, j, step);
        most_steps
    }

    /// Accounts for a step from `j` to `i`. Returns the steepest row that can rise, and the gap.
    #[inline(always)]
    fn update_gradient<S: Simd>(&mut self, simd: S, i: usize, j: usize, step: f32) -> (usize, f32) {
        let mut steepest = Leader::new(simd);
        let mut lowest = S::f32s::splat(simd, f32::INFINITY);
        let lines = vectors(simd, self.gram.line(i)).zip(vectors(simd, self.gram.line(j)));
        let barriers = vectors(simd, &self.rise_barrier).zip(vectors(simd, &self.fall_barrier));
        let slopes = self.gradient.chunks_exact_mut(S::f32s::LEN);
        for ((slopes, (k_i, k_j)), (rise_barrier, fall_barrier)) in slopes.zip(lines).zip(barriers) {
            let slope = (k_j - k_i).mul_add(step, S::f32s::from_slice(simd, slopes));
            slope.store_slice(slopes);
            steepest.meet(slope + rise_barrier);
            lowest = lowest.min(slope + fall_barrier);
        }
        let (row, highest) = steepest.finish();
        (row, highest - lowest.reduce_min())
    }

    /// The row whose step to `i` would gain most, were it not clipped.
    #[inline(always)]
    fn best_partner<S: Simd>(&self, simd: S, i: usize) -> usize {
        let mut best = Leader::new(simd);
        let (g_i, k_ii) = (S::f32s::splat(simd, self.gradient[i]), self.gram.diagonal[i]);
        let kernel = vectors(simd, self.gram.line(i)).zip(vectors(simd, &self.gram.diagonal));
        let slopes = vectors(simd, &self.gradient).zip(vectors(simd, &self.fall_barrier));
        for ((k_ij, k_jj), (g_j, barrier)) in kernel.zip(slopes) {
            let ascent = (g_i - (g_j + barrier)).max(0.0);
            let curvature = k_ij.mul_add(-2.0, k_jj + k_ii).max(LEAST_CURVATURE);
            best.meet(ascent * ascent * curvature.approximate_recip());
        }
        best.finish().0
    }

    #[inline(always)]
    fn take_step(&mut self, i: usize, j: usize) -> f32 {
        let curvature = self.gram.diagonal[i] + self.gram.diagonal[j] - 2.0 * self.gram.line(i)[j];
        let ideal = f64::from((self.gradient[i] - self.gradient[j]) / curvature.max(LEAST_CURVATURE));
        let (rising, falling) = (self.variables[i], self.variables[j]);
        let (headroom, legroom) = (rising.upper - rising.beta, falling.beta - falling.lower);
        let step = ideal.min(headroom).min(legroom);
        // A row that comes within rounding of its bound is put on it exactly.
        let reaches = |room: f64| step >= room * (1.0 - 1e-12);
        self.variables[i].beta = if reaches(headroom) { rising.upper } else { rising.beta + step };
        self.variables[j].beta = if reaches(legroom) { falling.lower } else { falling.beta - step };
        self.set_barriers(i);
        self.set_barriers(j);
        step as f32
    }

    #[inline(always)]
    fn set_barriers(&mut self, row: usize) {
        let variable = self.variables[row];
        self.rise_barrier[row] = if variable.can_rise() { 0.0 } else { f32::NEG_INFINITY };
        self.fall_barrier[row] = if variable.can_fall() { 0.0 } else { f32::INFINITY };
    }
}

#[inline(always)]
fn vectors<S: Simd>(simd: S, values: &[f32]) -> impl Iterator<Item = S::f32s> {
    values.chunks_exact(S::f32s::LEN).map(
        #[inline(always)]
        move |values| S::f32s::from_slice(simd, values),
    )
}

/// The highest of the values met so far in each lane, with its position.
struct Leader<S: Simd> {
    values: S::f32s,
    positions: S::u32s,
    next: S::u32s,
}

impl<S: Simd> Leader<S> {
    #[inline(always)]
    fn new(simd: S) -> Self {
        let next = S::u32s::from_fn(simd, |lane| lane as u32);
        Self { values: S::f32s::splat(simd, f32::NEG_INFINITY), positions: S::u32s::splat(simd, 0), next }
    }

    #[inline(always)]
    fn meet(&mut self, values: S::f32s) {
        self.positions = values.simd_gt(self.values).select(self.next, self.positions);
        self.values = values.max(self.values);
        self.next += S::u32s::LEN as u32;
    }

    /// The first position of the highest value, and that value.
    #[inline(always)]
    fn finish(self) -> (usize, f32) {
        let highest = self.values.reduce_max();
        let positions = self.values.simd_lt(highest).select(self.next, self.positions);
        (positions.reduce_min() as usize, highest)
    }
}

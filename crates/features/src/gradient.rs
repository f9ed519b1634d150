//! Gradients of a picture, summed by orientation over square cells.

use std::f32::consts::{FRAC_PI_2, PI};

use ndarray::{Array3, ArrayView3};

use crate::planar::flat;

/// Central differences along one row; in colour, those of the channel that changes most at each pixel.
pub struct GradientRow {
    pub across: Vec<f32>,
    pub down: Vec<f32>,
    pub magnitudes: Vec<f32>,
}

impl GradientRow {
    pub fn new(width: usize) -> Self {
        Self { across: vec![0.0; width], down: vec![0.0; width], magnitudes: vec![0.0; width] }
    }

    /// Takes the gradients of row `y` of planes that have a margin of one pixel.
    #[inline(always)]
    pub fn measure(&mut self, planes: ArrayView3<f32>, y: usize) {
        let ((channels, tall, wide), width) = (planes.dim(), self.across.len());
        let (across, down, magnitudes) =
            (&mut self.across[..], &mut self.down[..width], &mut self.magnitudes[..width]);
        for channel in 0..channels {
            let rows = &flat(&planes)[(channel * tall + y) * wide..];
            let (above, below) = (&rows[1..][..width], &rows[2 * wide + 1..][..width]);
            let (left, right) = (&rows[wide..][..width], &rows[wide + 2..][..width]);
            for x in 0..width {
                let (dx, dy) = (right[x] - left[x], below[x] - above[x]);
                let square = dx * dx + dy * dy;
                let stronger = (channel == 0) | (square > magnitudes[x]);
                across[x] = std::hint::select_unpredictable(stronger, dx, across[x]);
                down[x] = std::hint::select_unpredictable(stronger, dy, down[x]);
                magnitudes[x] = std::hint::select_unpredictable(stronger, square, magnitudes[x]);
            }
        }
        for magnitude in magnitudes {
            *magnitude = magnitude.sqrt();
        }
    }
}

/// The angle of a gradient, from 0 to 2π, to within 2e-5 (Abramowitz and Stegun, 4.4.47).
#[inline(always)]
pub fn angle(across: f32, down: f32) -> f32 {
    let (x, y) = (across.abs(), down.abs());
    let (short, long) = if y > x { (x, y) } else { (y, x) };
    let slope = short / (long + f32::MIN_POSITIVE);
    let square = slope * slope;
    let series = (((0.020_835_1 * square - 0.085_133) * square + 0.180_141) * square - 0.330_299_5) * square;
    let in_octant = slope * (series + 0.999_866);
    let in_quadrant = if y > x { FRAC_PI_2 - in_octant } else { in_octant };
    let in_half = if across < 0.0 { PI - in_quadrant } else { in_quadrant };
    if down < 0.0 { 2.0 * PI - in_half } else { in_half }
}

/// Sums `layers` quantities over cells of `side` x `side` pixels. `add_row(y, sums)` adds pixel row `y`
/// into one row of column sums for each layer, so that the sums across are taken only once a cell.
#[inline(always)]
pub fn cell_sums(
    (layers, down, across): (usize, usize, usize),
    side: usize,
    mut add_row: impl FnMut(usize, &mut [f32]),
) -> Array3<f32> {
    let mut cells = vec![0.0; layers * down * across];
    let mut columns = vec![0.0; layers * across * side];
    for cell_row in 0..down {
        columns.fill(0.0);
        for y in cell_row * side..(cell_row + 1) * side {
            add_row(y, &mut columns);
        }
        for (layer, columns) in columns.chunks_exact(across * side).enumerate() {
            let sums = &mut cells[(layer * down + cell_row) * across..][..across];
            match side {
                2 => sum_runs::<2>(columns, sums),
                4 => sum_runs::<4>(columns, sums),
                8 => sum_runs::<8>(columns, sums),
                _ => sums
                    .iter_mut()
                    .zip(columns.chunks_exact(side))
                    .for_each(|(sum, run)| *sum = run.iter().sum()),
            }
        }
    }
    Array3::from_shape_vec((layers, down, across), cells).expect("sized above")
}

/// With a length that it knows, the compiler sums many runs at once.
#[inline(always)]
fn sum_runs<const LENGTH: usize>(values: &[f32], sums: &mut [f32]) {
    for (sum, run) in sums.iter_mut().zip(values.as_chunks::<LENGTH>().0) {
        *sum = run.iter().sum();
    }
}

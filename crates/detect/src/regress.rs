//! Box regression (Girshick and others, 2014): from a window's features x to the move t that takes its box
//! to the object's. With centred X and t, each of the move's four numbers has the weights that solve
//!
//! ```text
//! (XᵀX + λ·I)·w = Xᵀt
//! ```
//!
//! by conjugate gradients, which never form XᵀX and so suit rows of any length.

use ndarray::{Array2, Axis};
use ocellus_core::Rect;
use ocellus_math::{add_scaled, dot};
use rayon::prelude::*;

/// λ, as a multiple of the mean diagonal of XᵀX.
const PENALTY: f32 = 0.3;
const ITERATIONS: usize = 24;
/// No number of a move is larger, whatever the features of an unfamiliar window say.
const LARGEST_MOVE: f32 = 0.4;

/// The centre's shift in widths and heights, and the logarithms of the factors on width and height.
pub type Move = [f32; 4];

/// The weights and the bias of each number of a move.
pub struct Regressor(pub Vec<(Vec<f32>, f32)>);

pub fn move_between(from: Rect, to: Rect) -> Move {
    let (start, end) = (from.center(), to.center());
    let growth = [to.width / from.width, to.height / from.height].map(f32::ln);
    [(end.0 - start.0) / from.width, (end.1 - start.1) / from.height, growth[0], growth[1]]
}

impl Regressor {
    /// There is at least one row, and a move for each.
    pub fn fit(mut rows: Array2<f32>, moves: &[Move]) -> Self {
        let mean = rows.mean_axis(Axis(0)).expect("there are rows");
        rows -= &mean;
        let rows: Vec<&[f32]> = rows.outer_iter().filter_map(|row| row.to_slice()).collect();
        let penalty = PENALTY * rows.iter().map(|row| dot(row, row)).sum::<f32>() / mean.len() as f32;
        let line = |index: usize| {
            let usual = moves.iter().map(|it| it[index]).sum::<f32>() / moves.len() as f32;
            let weights = ridge(&rows, moves.iter().map(|it| it[index] - usual), penalty);
            let bias = usual - dot(&weights, &mean.to_vec());
            (weights, bias)
        };
        Self((0..4).into_par_iter().map(line).collect())
    }

    /// Where the object is, given the features of the window around `rect`.
    pub fn moved(&self, rect: Rect, row: &[f32]) -> Rect {
        let number = |index: usize| {
            let line = self.0.get(index).filter(|(weights, _)| weights.len() == row.len());
            line.map_or(0.0, |(weights, bias)| (dot(weights, row) + bias).clamp(-LARGEST_MOVE, LARGEST_MOVE))
        };
        let (x, y) = rect.center();
        let center = (x + number(0) * rect.width, y + number(1) * rect.height);
        Rect::around(center, rect.width * number(2).exp(), rect.height * number(3).exp())
    }
}

fn ridge(rows: &[&[f32]], targets: impl Iterator<Item = f32>, penalty: f32) -> Vec<f32> {
    let mut weights = vec![0.0; rows[0].len()];
    let mut residual = weights.clone();
    rows.iter().zip(targets).for_each(|(row, target)| add_scaled(&mut residual, target, row));
    let mut direction = residual.clone();
    for _ in 0..ITERATIONS {
        let mut image: Vec<f32> = direction.iter().map(|value| penalty * value).collect();
        rows.iter().for_each(|row| add_scaled(&mut image, dot(row, &direction), row));
        let (error, curvature) = (dot(&residual, &residual), dot(&direction, &image));
        if !(error.is_normal() && curvature.is_normal()) {
            break;
        }
        add_scaled(&mut weights, error / curvature, &direction);
        add_scaled(&mut residual, -error / curvature, &image);
        let kept = dot(&residual, &residual) / error;
        direction.iter_mut().zip(&residual).for_each(|(value, residual)| *value = residual + kept * *value);
    }
    weights
}

#[cfg(test)]
mod tests {
    use ocellus_core::random::generator;
    use rand::RngExt;

    use super::*;

    #[test]
    fn features_that_tell_the_move_bring_a_box_to_its_object() {
        let mut random = generator(0, "test", 0);
        let moves: Vec<Move> =
            (0..200).map(|_| std::array::from_fn(|_| random.random_range(-0.2..0.3))).collect();
        let features = |it: Move| (0..200).map(|column| 3.0 + it[column % 4]).collect::<Vec<_>>();
        let rows = Array2::from_shape_vec((200, 200), moves.iter().flat_map(|it| features(*it)).collect());
        let (from, to) = (Rect::around((50.0, 50.0), 20.0, 40.0), Rect::around((53.0, 46.0), 24.0, 36.0));
        let moved = Regressor::fit(rows.unwrap(), &moves).moved(from, &features(move_between(from, to)));
        assert!(moved.iou(to) > 0.98, "{moved:?}");
    }
}

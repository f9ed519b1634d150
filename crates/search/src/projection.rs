//! Placing rows on a page.

use ndarray::{Array1, Array2, Axis};

/// Each row's place along the two directions of greatest variance, found by power iteration.
pub fn principal_plane(mut rows: Array2<f32>) -> Vec<(f32, f32)> {
    const ITERATIONS: usize = 30;
    let Some(mean) = rows.mean_axis(Axis(0)) else { return Vec::new() };
    rows -= &mean;
    let [across, down] = [(); 2].map(|()| {
        let mut places = Array1::from_shape_fn(rows.nrows(), |row| (row as f32 + 1.0).sin());
        let mut direction = Array1::zeros(rows.ncols());
        for _ in 0..ITERATIONS {
            direction.fill(0.0);
            rows.rows().into_iter().zip(&places).for_each(|(row, &place)| direction.scaled_add(place, &row));
            direction /= direction.dot(&direction).sqrt().max(f32::MIN_POSITIVE);
            places = rows.dot(&direction);
        }
        rows.rows_mut()
            .into_iter()
            .zip(&places)
            .for_each(|(mut row, &place)| row.scaled_add(-place, &direction));
        places
    });
    across.into_iter().zip(down).collect()
}

#[cfg(test)]
mod tests {
    use ndarray::array;

    use super::*;

    #[test]
    fn rows_in_a_plane_keep_their_distances() {
        let places = principal_plane(array![[0.0, 7.0, 0.0], [4.0, 7.0, 0.0], [4.0, 7.0, 3.0]]);
        let distance = |a: usize, b: usize| (places[a].0 - places[b].0).hypot(places[a].1 - places[b].1);
        assert_eq!(
            [distance(0, 1), distance(1, 2), distance(0, 2)].map(|d| (d * 1e3).round()),
            [4e3, 3e3, 5e3]
        );
    }
}

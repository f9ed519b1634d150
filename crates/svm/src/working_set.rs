//! Which rows of a large problem to optimise next.

use crate::smo::Variable;

/// The most rows in a working set.
pub const SIZE: usize = 512;

/// The steepest rows that can rise and the lowest that can fall, apart from the `kept` ones.
pub fn most_violating(variables: &[Variable], gradient: &[f64], kept: &[usize], count: usize) -> Vec<usize> {
    let mut taken = vec![false; variables.len()];
    kept.iter().for_each(|&row| taken[row] = true);
    let (highest, lowest) = extremes(variables, gradient);
    let mut chosen = Vec::with_capacity(count);
    let mut take = |violation: &dyn Fn(usize) -> Option<f64>| {
        let open = (0..variables.len()).filter(|&row| !taken[row]);
        let mut ranked: Vec<_> =
            open.filter_map(|row| Some((violation(row).filter(|&by| by > 0.0)?, row))).collect();
        if ranked.len() > count / 2 {
            // Ties are scattered, because neighbouring rows are often copies of one picture.
            let scatter = |row: usize| (row as u32).wrapping_mul(0x9E37_79B9);
            ranked.select_nth_unstable_by(count / 2, |a, b| {
                b.0.total_cmp(&a.0).then(scatter(a.1).cmp(&scatter(b.1)))
            });
            ranked.truncate(count / 2);
        }
        for (_, row) in ranked {
            taken[row] = true;
            chosen.push(row);
        }
    };
    take(&|row| variables[row].can_rise().then(|| gradient[row] - lowest));
    take(&|row| variables[row].can_fall().then(|| highest - gradient[row]));
    chosen
}

/// The highest gradient of a row that can rise, and the lowest of one that can fall.
pub fn extremes(variables: &[Variable], gradient: &[f64]) -> (f64, f64) {
    let widen = |(highest, lowest): (f64, f64), (variable, &slope): (&Variable, &f64)| {
        let highest = if variable.can_rise() && slope > highest { slope } else { highest };
        (highest, if variable.can_fall() && slope < lowest { slope } else { lowest })
    };
    variables.iter().zip(gradient).fold((f64::NEG_INFINITY, f64::INFINITY), widen)
}

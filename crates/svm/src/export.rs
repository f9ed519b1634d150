//! A fitted machine as nodes of a graph.

use itertools::Itertools;
use ndarray::{Array2, ArrayView2, Axis, aview1};
use ocellus_core::{Graph, Result, Value};

use crate::kernel::Tuned;
use crate::stored::{Saved, Support};
use crate::{Measure, pairs};

/// Each class's worst defeat, as in [`pairs::scores`].
pub fn scores<'g>(saved: &Saved, kernel: &Tuned, rows: Value<'g>) -> Result<Value<'g>> {
    let (graph, classes, centre) = (rows.graph, saved.supports.len(), &saved.centre.0);
    let against_each = |Support { count, vectors, beta }: &Support| {
        if *count == 0 {
            return Ok(rows.slice(1, 0..1) * graph.floats(&vec![0.0; classes - 1]));
        }
        let values = vectors.get(0..*count, centre).expect("checked on loading").into_owned();
        let vectors = Array2::from_shape_vec((*count, centre.len()), values).expect("checked on loading");
        let beta = ArrayView2::from_shape((classes - 1, *count), &beta.0).expect("checked on loading");
        let measures = measures(kernel, rows, vectors, centre)?;
        Ok(kernel.kernel.export(kernel.coefficients, measures)?.dot(graph.table(beta.t())))
    };
    let halves = Value::concat(&saved.supports.iter().map(against_each).collect::<Result<Vec<_>>>()?, 1);
    let sides = (0..classes).flat_map(|class| pairs::of_class(class, classes)).collect_vec();
    let mut columns = vec![[0; 2]; saved.biases.len()];
    sides.iter().enumerate().for_each(|(column, &(pair, side))| columns[pair][side] = column);
    let other_halves =
        halves.gather(1, graph.indices(sides.iter().map(|&(pair, side)| columns[pair][1 - side])));
    let (biases, signs): (Vec<_>, Vec<_>) =
        sides.iter().map(|&(pair, side)| (saved.biases[pair], [-1.0, 1.0][side])).unzip();
    let leads = (halves + other_halves + graph.floats(&biases)) * graph.floats(&signs);
    Ok(leads.reshape(&[0, classes as i64, -1]).reduce("ReduceMin", 2).min(0.0))
}

fn measures<'g>(kernel: &Tuned, rows: Value<'g>, vectors: Array2<f32>, centre: &[f32]) -> Result<Value<'g>> {
    let graph = rows.graph;
    Ok(match kernel.kernel.measure() {
        Measure::Dot => rows.dot(graph.table(vectors.t())),
        // Around the centre, the three terms are small, and their sum is precise.
        Measure::SquaredDistance => {
            let (rows, vectors) = (rows - graph.floats(centre), vectors - aview1(centre));
            let squares = graph.table(vectors.pow2().sum_axis(Axis(1)).view());
            rows.reduce("ReduceSumSquare", 1).unsqueeze(1) + squares
                - rows.dot(graph.table(vectors.t())) * 2.0
        }
        Measure::L1Distance => (rows.unsqueeze(1) - graph.table(vectors.view())).reduce("ReduceL1", 2),
        Measure::Custom(_) => return Err(Graph::refusal(kernel.kernel.name())),
    })
}

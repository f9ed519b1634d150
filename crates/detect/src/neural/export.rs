//! A head's outputs, and their [decoding](super::decode), as nodes of a graph.

use ocellus_core::graph::Attribute::Int;
use ocellus_core::{Result, Value};
use ocellus_picture::export::resize;

use super::backbone::Backbone;
use super::decode::{MOST_BOXES, SAME_OBJECT, VOTER, mirrored_output};
use super::head::{EDGES, FIRST_LOGIT};
use crate::model::ExportedBoxes;

/// The left, top, right and bottom edges of some boxes.
type Edges<'g> = [Value<'g>; 4];

/// By row, column and output. `head` gives so many `outputs` from the maps of a batch of tiles.
pub fn outputs<'g>(
    picture: Value<'g>,
    backbone: &Backbone,
    (size, mirror, outputs): (u32, bool, usize),
    head: impl FnOnce(Value<'g>) -> Value<'g>,
) -> Result<Value<'g>> {
    let seen = resize(picture, backbone.network.export_size(picture, size));
    let batch = if mirror { Value::concat(&[seen, seen.reverse(3)], 0) } else { seen };
    let all = backbone.network.export_tiled(batch, size, 2, |tiles| backbone.export(tiles).map(head))?;
    if !mirror {
        return Ok(all.at(0, 0));
    }
    let mirrored =
        all.at(0, 1).reverse(1).gather(2, picture.graph.indices((0..outputs).map(mirrored_output)));
    Ok((all.at(0, 0) + mirrored) / 2.0)
}

/// The best boxes, in the pixels of the `picture`. Their scores are logits.
pub fn objects<'g>(picture: Value<'g>, grid: Value<'g>) -> ExportedBoxes<'g> {
    let (graph, cells) = (grid.graph, [grid.length(1), grid.length(0)]);
    let cell = (cells[0] * cells[1]).range();
    let row = (cell / cells[0]).floor();
    let (x, y) = (cell - row * cells[0] + 0.5, row + 0.5);
    let outputs = grid.transpose(&[2, 0, 1]).reshape(&[0, -1]);
    let [left, top, right, bottom] = [0, 1, 2, 3].map(|edge| outputs.at(0, edge).min(8.0).unary("Exp") - 1.0);
    let proposals =
        [x - left, y - top, x - left + (left + right).max(0.01), y - top + (top + bottom).max(0.01)];

    let logits = outputs.slice(0, FIRST_LOGIT as i64..i64::MAX);
    let inputs = [logits.unsqueeze(0), graph.ints(&[MOST_BOXES as i64]), graph.floats(&[SAME_OBJECT])];
    let kept = Value::stack(&proposals).unsqueeze(0).apply("NonMaxSuppression", &inputs, &[]).slice(1, 1..3);
    let [scores, order] = logits.binary("GatherND", kept).greatest(MOST_BOXES);
    let [labels, best] = [0, 1].map(|column| kept.gather(0, order).at(1, column));

    let edges = voted(proposals.map(|edge| edge.gather(0, best)), proposals, [x, y], outputs);
    let [left, top, right, bottom] =
        [0, 1, 2, 3].map(|at| (edges[at] / cells[at % 2]).max(0.0).min(1.0) * picture.size()[at % 2]);
    let has_area = (right - left).min(bottom - top).binary("Greater", 0.0);
    let [boxes, scores, labels] = [Value::stack(&[left, top, right - left, bottom - top]), scores, labels]
        .map(|it| it.apply("Compress", &[has_area], &[("axis", Int(0))]));
    ExportedBoxes { boxes, scores, labels }
}

/// The tables here have a row for each of the `boxes`, and a column for each cell.
fn voted<'g>(
    boxes: Edges<'g>,
    proposals: Edges<'g>,
    centres: [Value<'g>; 2],
    outputs: Value<'g>,
) -> Edges<'g> {
    let rows = boxes.map(|edge| edge.unsqueeze(1));
    let area = |it: Edges<'g>| (it[2] - it[0]) * (it[3] - it[1]);
    let overlap =
        |axis: usize| (rows[axis + 2].min(proposals[axis + 2]) - rows[axis].max(proposals[axis])).max(0.0);
    let agreement = overlap(0) * overlap(1) / (area(rows) + area(proposals) - overlap(0) * overlap(1));
    let is_inside = |axis: usize| {
        let (middle, half) = ((rows[axis] + rows[axis + 2]) / 2.0, (rows[axis + 2] - rows[axis]) / 2.0);
        (centres[axis] - middle).unary("Abs").is("LessOrEqual", half.max(0.75))
    };
    let votes =
        agreement.binary("Pow", 4.0) * agreement.is("GreaterOrEqual", VOTER) * is_inside(0) * is_inside(1);
    [0, 1, 2, 3].map(|edge| {
        let doubt = (outputs.at(0, edge as i64) + outputs.at(0, (EDGES + edge) as i64)).max(-5.0).min(5.0);
        let precision = (doubt * -3.0).unary("Exp");
        (votes.dot(precision * proposals[edge]) + boxes[edge] * 1e-12) / (votes.dot(precision) + 1e-12)
    })
}

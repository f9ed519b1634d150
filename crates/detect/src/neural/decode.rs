//! From a head's outputs to boxes. All lengths are in cells.

use itertools::{Itertools, iproduct};
use ocellus_backprop::Grid;
use ocellus_core::Rect;

use super::head::{EDGES, FIRST_LOGIT};

use crate::suppress::{Candidate, thin};

/// About one chance in a hundred.
const LEAST_LOGIT: f32 = -4.0;
/// So many boxes are kept of a picture, or one for every so many cells if that is more.
pub const MOST_BOXES: usize = 300;
const CELLS_PER_BOX: usize = 20;
/// Boxes of one label that overlap by more than this are one object.
pub const SAME_OBJECT: f32 = 0.55;
/// A cell has a say in a box that its own overlaps by this much.
pub const VOTER: f32 = 0.6;

/// The distance that an output stands for. It may be negative, where an object is too small to hold a cell's centre.
pub fn distance(output: f32) -> f32 {
    output.min(8.0).exp() - 1.0
}

pub fn centre(cell: usize, width: usize) -> (f32, f32) {
    ((cell % width) as f32 + 0.5, (cell / width) as f32 + 0.5)
}

/// The box that each cell proposes.
pub fn proposals(outputs: &Grid) -> Vec<Rect> {
    let width = outputs.width;
    let propose = |(cell, outputs): (usize, &[f32])| {
        let ([left, top, right, bottom], (x, y)) =
            ([0, 1, 2, 3].map(|edge| distance(outputs[edge])), centre(cell, width));
        Rect { x: x - left, y: y - top, width: (left + right).max(0.01), height: (top + bottom).max(0.01) }
    };
    outputs.places().enumerate().map(propose).collect()
}

/// The cells whose centres lie in a box. A box is taken to be at least one and a half cells wide and high.
pub fn cells_in(rect: Rect, grid: &Grid) -> impl Iterator<Item = usize> + use<> {
    let span = |middle: f32, length: f32, cells: usize| {
        let half = (length / 2.0).max(0.75);
        (middle - half + 0.5) as usize..((middle + half + 0.5) as usize).min(cells)
    };
    let ((x, y), width) = (rect.center(), grid.width);
    iproduct!(span(y, rect.height, grid.height), span(x, rect.width, width)).map(move |(y, x)| y * width + x)
}

/// One box for each object, with the position of its label. Its score is a logit.
pub fn objects(outputs: &Grid) -> Vec<(usize, Candidate)> {
    let (proposals, most) = (proposals(outputs), MOST_BOXES.max(outputs.rows.nrows() / CELLS_PER_BOX));
    let best_first = |a: &(usize, Candidate), b: &(usize, Candidate)| b.1.score.total_cmp(&a.1.score);
    let scored = outputs.places().zip(&proposals).flat_map(|(outputs, &rect)| {
        let logits = outputs[FIRST_LOGIT..].iter().enumerate().filter(|(_, logit)| **logit > LEAST_LOGIT);
        logits.map(move |(label, &score)| (label, Candidate { rect, score }))
    });
    let by_label = scored
        .sorted_by(best_first)
        .take(30 * most)
        .into_group_map()
        .into_iter()
        .sorted_by_key(|(label, _)| *label);
    let kept = by_label
        .flat_map(|(label, candidates)| thin(candidates, SAME_OBJECT).into_iter().map(move |it| (label, it)));
    let kept = kept.sorted_by(best_first).take(most);

    kept.map(|(label, it)| (label, Candidate { rect: voted(it.rect, outputs, &proposals), ..it })).collect()
}

/// Each edge becomes the mean of what the agreeing cells in the box say of it, weighted by their precision (He and
/// others, 2019). A cell near an edge knows its place far better than one in the middle does.
fn voted(rect: Rect, outputs: &Grid, proposals: &[Rect]) -> Rect {
    let edges = |it: Rect| [it.x, it.y, it.x + it.width, it.y + it.height];
    let mut sums = edges(rect).map(|edge| (1e-12 * edge, 1e-12));
    for cell in cells_in(rect, outputs) {
        let agreement = proposals[cell].iou(rect);
        if agreement < VOTER {
            continue;
        }
        let outputs = outputs.rows.row(cell);
        for (index, ((sum, total), edge)) in sums.iter_mut().zip(edges(proposals[cell])).enumerate() {
            let doubt = (outputs[index] + outputs[EDGES + index]).clamp(-5.0, 5.0);
            let weight = agreement.powi(4) * (-3.0 * doubt).exp();
            (*sum, *total) = (*sum + weight * edge, *total + weight);
        }
    }
    let [x, y, right, bottom] = sums.map(|(sum, total)| sum / total);
    Rect { x, y, width: right - x, height: bottom - y }
}

/// Makes `outputs` their mean with those for the mirror image.
pub fn average_with_mirror(outputs: &mut Grid, mirrored: &Grid) {
    let width = outputs.width;
    for (cell, outputs) in outputs.places_mut().enumerate() {
        let other = mirrored.rows.row(cell + width - 1 - 2 * (cell % width));
        for (index, output) in outputs.iter_mut().enumerate() {
            *output = (*output + other[mirrored_output(index)]) / 2.0;
        }
    }
}

/// The output that says of a mirror image what this one says of the picture.
pub fn mirrored_output(index: usize) -> usize {
    if index < FIRST_LOGIT && index.is_multiple_of(2) { index ^ 2 } else { index }
}

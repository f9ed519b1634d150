//! What a head learns from one view. All lengths are in cells.
//!
//! ```text
//! Σ over cells and labels   w · (p − q)² · cross entropy(p, q)     quality focal loss (Li and others, 2020)
//! Σ over cells in objects   w · q · (1 − IoU)
//! Σ over cells in objects   (|e| + |e|/σ + ln σ) / cells, for each edge's error e; the second term moves only σ
//! ```
//!
//! A cell's quality q is the IoU of its box, times a factor that falls from 1 in the middle of its object to 0 near the
//! edge. The weight w makes the cells of a large object count as those of a small one do.

use itertools::Itertools;
use ocellus_backprop::Grid;
use ocellus_core::{Annotation, Rect};

use super::decode::{cells_in, centre, distance, proposals};
use super::head::{EDGES, FIRST_LOGIT};

/// The factor falls between these distances from an object's middle, as shares of that of its edge.
const MIDDLE: f32 = 0.3;
const RIM: f32 = 0.8;
/// The cells of a larger object together weigh as much as so many.
const MOST_CELLS: f32 = 36.0;
const OVERLAP_WEIGHT: f32 = 2.5;
const EDGE_WEIGHT: f32 = 2.0;
/// Below this logit, a cell without an object has no gradient to speak of.
const NEGLIGIBLE: f32 = -7.0;

/// What each cell should say. It is a constant of the loss.
pub struct Targets(Vec<Target>);

#[derive(Clone, Copy)]
struct Target {
    object: Option<Annotation>,
    quality: f32,
    weight: f32,
    /// One over the number of its object's cells.
    share: f32,
}

impl Targets {
    /// Nothing is asked of the cells in a box that is ignored, unless they lie in an object too.
    pub fn new(outputs: &Grid, boxes: &[Annotation]) -> Self {
        let (proposals, background) =
            (proposals(outputs), Target { object: None, quality: 0.0, weight: 1.0, share: 0.0 });
        let (mut cells, mut claims) = (vec![background; proposals.len()], vec![0.0; proposals.len()]);
        let (ignored, objects): (Vec<&Annotation>, Vec<_>) = boxes.iter().partition(|it| it.ignored);
        ignored.iter().flat_map(|it| cells_in(it.rect, outputs)).for_each(|cell| cells[cell].weight = 0.0);
        for object in objects {
            let rect = object.rect;
            let radius = |cell| {
                let ((x, y), middle) = (centre(cell, outputs.width), rect.center());
                2.0 * ((x - middle.0) / rect.width.max(2.5)).hypot((y - middle.1) / rect.height.max(2.5))
            };
            let own = cells_in(rect, outputs).collect_vec();
            // However small an object is, its nearest cell counts as its middle.
            let middle = own.iter().map(|&cell| radius(cell)).fold(RIM - 0.1, f32::min).max(MIDDLE);
            let share = (own.len() as f32).recip();
            for cell in own {
                let factor = ((RIM - radius(cell)) / (RIM - middle)).clamp(0.0, 1.0);
                // Of several objects the smaller one gets the cell, unless that lies at its edge.
                let claim = (factor + 0.1) / rect.size().max(1.0);
                if claim > claims[cell] {
                    let (quality, weight) =
                        (factor * proposals[cell].iou(rect), (MOST_CELLS * share).min(1.0));
                    (claims[cell], cells[cell]) =
                        (claim, Target { object: Some(*object), quality, weight, share });
                }
            }
        }
        Self(cells)
    }

    /// What a batch's loss is divided by.
    pub fn weight(&self) -> f32 {
        self.0.iter().map(|cell| cell.quality * cell.weight).sum()
    }

    /// The loss, and its gradient in the outputs.
    pub fn loss(&self, outputs: &Grid) -> (f32, Grid) {
        let (mut loss, mut gradients) = (0.0, Grid::zeros(outputs.width, outputs.height, outputs.channels()));
        for (cell, ((said, gradients), target)) in
            outputs.places().zip(gradients.places_mut()).zip(&self.0).enumerate()
        {
            let ((edges, logits), (of_edges, of_logits)) =
                (said.split_at(FIRST_LOGIT), gradients.split_at_mut(FIRST_LOGIT));
            for (label, (&logit, gradient)) in logits.iter().zip(of_logits).enumerate() {
                let quality =
                    target.object.filter(|it| it.class.index() == label).map_or(0.0, |_| target.quality);
                if logit > NEGLIGIBLE || quality > 0.0 {
                    loss += focal_loss(logit, quality, target.weight, gradient);
                }
            }
            let Some(Annotation { rect, .. }) = target.object else { continue };
            let wanted = distances(centre(cell, outputs.width), rect);
            loss += edge_loss(edges, wanted, EDGE_WEIGHT * target.share, of_edges);
            if target.quality > 0.0 {
                loss +=
                    overlap_loss(edges, wanted, OVERLAP_WEIGHT * target.quality * target.weight, of_edges);
            }
        }
        (loss, gradients)
    }
}

fn distances((x, y): (f32, f32), rect: Rect) -> [f32; EDGES] {
    [x - rect.x, y - rect.y, rect.x + rect.width - x, rect.y + rect.height - y]
}

fn focal_loss(logit: f32, quality: f32, weight: f32, gradient: &mut f32) -> f32 {
    let chance = 1.0 / (1.0 + (-logit).exp());
    let (gap, entropy) = (chance - quality, logit.max(0.0) - logit * quality + (-logit.abs()).exp().ln_1p());
    *gradient = weight * (gap.powi(3) + 2.0 * gap * chance * (1.0 - chance) * entropy);
    weight * gap * gap * entropy
}

fn edge_loss(outputs: &[f32], wanted: [f32; EDGES], weight: f32, gradients: &mut [f32]) -> f32 {
    /// Of the expected errors, which only have to rank the cells.
    const DOUBT_WEIGHT: f32 = 0.1;
    let of_edge = |(edge, wanted): (usize, f32)| {
        let (error, doubt) = (outputs[edge] - (wanted + 1.0).max(0.2).ln(), outputs[EDGES + edge]);
        let surprise = error.abs() * (-doubt.max(-5.0)).exp();
        gradients[edge] += weight * error.signum();
        gradients[EDGES + edge] += weight * DOUBT_WEIGHT * (1.0 - surprise).max(-5.0);
        weight * (error.abs() + DOUBT_WEIGHT * (surprise + doubt))
    };
    wanted.into_iter().enumerate().map(of_edge).sum()
}

fn overlap_loss(outputs: &[f32], wanted: [f32; EDGES], weight: f32, gradients: &mut [f32]) -> f32 {
    let said = [0, 1, 2, 3].map(|edge| distance(outputs[edge]));
    let sides = |it: [f32; EDGES]| [0, 1].map(|axis| (it[axis] + it[axis + 2]).max(0.01));
    let (own, other, shared) =
        (sides(said), sides(wanted), sides([0, 1, 2, 3].map(|edge| said[edge].min(wanted[edge]))));
    let intersection = shared[0] * shared[1];
    let union = own[0] * own[1] + other[0] * other[1] - intersection;
    for (edge, gradient) in gradients[..EDGES].iter_mut().enumerate() {
        let across = 1 - edge % 2;
        let of_intersection = if said[edge] < wanted[edge] { shared[across] } else { 0.0 };
        let of_overlap =
            (of_intersection * union - intersection * (own[across] - of_intersection)) / (union * union);
        *gradient -= weight * of_overlap * (said[edge] + 1.0);
    }
    weight * (1.0 - intersection / union)
}

#[cfg(test)]
mod tests {
    use ocellus_core::{ClassId, generator};
    use rand::RngExt;

    use super::*;

    fn object(x: f32, side: f32, class: u32, ignored: bool) -> Annotation {
        Annotation { rect: Rect { x, y: 0.7, width: side, height: side }, class: ClassId(class), ignored }
    }

    #[test]
    fn the_gradient_is_that_of_the_loss() {
        let mut random = generator(0, "test", 0);
        let mut outputs = Grid::new(9, 8, (0..9 * 8 * 10).map(|_| random.random_range(0.3..1.5)).collect());
        // With a great expected error, the term that moves only σ leaves the edges' gradients as they are.
        outputs.places_mut().for_each(|cell| cell[EDGES..FIRST_LOGIT].fill(5.0));
        let targets = Targets::new(&outputs, &[object(0.2, 7.0, 0, false), object(5.6, 2.2, 1, false)]);
        let gradients = targets.loss(&outputs).1;
        let errors = gradients.values().iter().enumerate().map(|(at, gradient)| {
            let [ahead, behind] = [0.01, -0.01].map(|step| {
                let mut moved = outputs.clone();
                moved.values_mut()[at] += step;
                targets.loss(&moved).0
            });
            ((ahead - behind) / 0.02 - gradient).abs()
        });
        // A few outputs lie within a step of a corner of the loss.
        assert!(errors.filter(|&error| error > 5e-3).count() <= 5);
        assert!(gradients.values().iter().filter(|gradient| gradient.abs() > 0.03).count() > 250);
    }

    #[test]
    fn a_tiny_object_inside_a_large_one_gets_a_cell_and_a_crowd_is_no_background() {
        let outputs = Grid::new(20, 10, vec![0.5; 20 * 10 * 10]);
        let targets = Targets::new(
            &outputs,
            &[object(0.0, 9.0, 0, false), object(4.9, 0.3, 1, false), object(12.0, 6.0, 0, true)],
        );
        let is_learned = |label| {
            targets
                .0
                .iter()
                .any(|it| it.quality > 0.0 && it.object.is_some_and(|it| it.class == ClassId(label)))
        };
        assert!(is_learned(0) && is_learned(1));
        let gradients = targets.loss(&outputs).1;
        assert_eq!([15, 10].map(|x| gradients.rows[[3 * 20 + x, FIRST_LOGIT]] > 0.0), [false, true]);
    }
}

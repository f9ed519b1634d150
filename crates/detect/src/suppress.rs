//! Non-maximum suppression, in time proportional to the number of boxes.

use std::collections::HashMap;

use itertools::iproduct;
use ocellus_core::Rect;

/// Boxes that overlap by more than this are one object.
const SAME_OBJECT: f32 = 0.3;
/// So are two of which the smaller has this share inside the larger.
const CONTAINED: f32 = 0.7;
/// A box has a say in where its object is if it overlaps the best one by this much.
const VOTER: f32 = 0.5;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Candidate {
    pub rect: Rect,
    pub score: f32,
}

/// One box per object, the best first. Its place is the mean of those that agree, weighted by exp(score /
/// `softness`), and its score their soft maximum, so that an object seen in many windows ranks higher.
pub fn merge(candidates: Vec<Candidate>, softness: f32) -> Vec<Candidate> {
    let same = |a: Rect, b: Rect| {
        a.iou(b) > SAME_OBJECT || a.intersection(b).area() > CONTAINED * a.area().min(b.area())
    };
    let vote = |group: Vec<Candidate>| {
        let (best, mut sums) = (group[0], [0.0; 5]);
        for Candidate { rect, score } in group.into_iter().filter(|other| other.rect.iou(best.rect) >= VOTER)
        {
            let weight = ((score - best.score) / softness).exp();
            let terms = [rect.x, rect.y, rect.width, rect.height, 1.0];
            sums.iter_mut().zip(terms).for_each(|(sum, term)| *sum += weight * term);
        }
        let [x, y, width, height, _] = sums.map(|sum| sum / sums[4]);
        Candidate { rect: Rect { x, y, width, height }, score: best.score + softness * sums[4].ln() }
    };
    best_first(groups(candidates, |rect| rect, same).into_iter().map(vote).collect())
}

/// The boxes that overlap no better one by more than `iou`, which is 0.5 or more, the best first.
pub fn thin(candidates: Vec<Candidate>, iou: f32) -> Vec<Candidate> {
    alike(candidates, iou).into_iter().map(|group| group[0]).collect()
}

/// The same, each with the soft maximum of the scores that it stands for.
pub fn pool(candidates: Vec<Candidate>, iou: f32, softness: f32) -> Vec<Candidate> {
    let pooled = |group: Vec<Candidate>| {
        let support: f32 = group.iter().map(|other| ((other.score - group[0].score) / softness).exp()).sum();
        Candidate { score: group[0].score + softness * support.ln(), ..group[0] }
    };
    best_first(alike(candidates, iou).into_iter().map(pooled).collect())
}

/// Boxes that overlap by more than half hold each other's centres.
fn alike(candidates: Vec<Candidate>, iou: f32) -> Vec<Vec<Candidate>> {
    groups(candidates, |rect| Rect::around(rect.center(), 0.0, 0.0), |a, b| a.iou(b) > iou)
}

fn best_first(mut candidates: Vec<Candidate>) -> Vec<Candidate> {
    candidates.sort_by(|a, b| b.score.total_cmp(&a.score));
    candidates
}

/// From the best down, each box joins the first group whose leader is the `same`, or leads a new one. Such a
/// leader must touch the box's `core`.
fn groups(
    candidates: Vec<Candidate>,
    core: impl Fn(Rect) -> Rect,
    same: impl Fn(Rect, Rect) -> bool,
) -> Vec<Vec<Candidate>> {
    let side = (candidates.iter().map(|it| it.rect.size()).sum::<f32>() / candidates.len() as f32).max(1.0);
    let span =
        |start: f32, length: f32| (start / side).floor() as i32..=((start + length) / side).floor() as i32;
    let squares = |rect: Rect| iproduct!(span(rect.x, rect.width), span(rect.y, rect.height));
    let mut groups: Vec<Vec<Candidate>> = Vec::new();
    let mut leaders = HashMap::<(i32, i32), Vec<(usize, Rect)>>::new();
    for candidate in best_first(candidates) {
        let rect = candidate.rect;
        let first_in = |square| leaders.get(&square)?.iter().find(|(_, leader)| same(*leader, rect));
        if let Some(group) = squares(core(rect)).filter_map(first_in).map(|(group, _)| *group).min() {
            groups[group].push(candidate);
        } else {
            squares(rect).for_each(|square| leaders.entry(square).or_default().push((groups.len(), rect)));
            groups.push(vec![candidate]);
        }
    }
    groups
}

#[cfg(test)]
mod tests {
    use itertools::Itertools;
    use ocellus_core::random::generator;
    use rand::RngExt;

    use super::*;

    fn square(x: f32, y: f32, side: f32, score: f32) -> Candidate {
        Candidate { rect: Rect { x, y, width: side, height: side }, score }
    }

    #[test]
    fn agreeing_boxes_meet_halfway_and_swallow_a_part() {
        let [part, apart] = [square(2.0, 2.0, 3.0, 0.5), square(30.0, 0.0, 10.0, 1.5)];
        let merged = merge(vec![square(0.0, 0.0, 10.0, 1.0), square(2.0, 0.0, 10.0, 1.0), part, apart], 1.0);
        assert_eq!(merged, [square(1.0, 0.0, 10.0, 1.0 + 2_f32.ln()), apart]);
    }

    #[test]
    fn thinning_keeps_what_comparing_all_pairs_keeps() {
        let mut random = generator(0, "test", 0);
        let mut up_to = |most: f32| random.random_range(0.0..most);
        let all = (0..600)
            .map(|_| square(up_to(200.0) - 50.0, up_to(200.0), up_to(7.0).exp2(), up_to(1.0)))
            .collect_vec();
        let mut kept: Vec<Candidate> = Vec::new();
        for candidate in best_first(all.clone()) {
            if kept.iter().all(|better| better.rect.iou(candidate.rect) <= 0.5) {
                kept.push(candidate);
            }
        }
        assert!(kept.len() < 590);
        assert_eq!(thin(all, 0.5), kept);
    }
}

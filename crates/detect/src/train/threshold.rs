//! The default threshold, from the scores that held-out objects and false alarms got.

use itertools::Itertools;

/// Scores are blurred by about this much, so that a few objects give a steady choice.
const BLUR: f32 = 0.3;
/// With no false alarm to keep out, the threshold lies this far below the objects' scores.
const ROOM: f32 = 1.5;

/// Each list of scores falls.
pub struct Outcomes {
    pub objects: usize,
    pub right: Vec<f32>,
    pub false_alarms: Vec<f32>,
}

impl Outcomes {
    /// The threshold with the best F1 score; of equals, the middle one.
    pub fn best_balance(&self) -> f32 {
        let Some((highest, lowest)) = self.right.first().zip(self.right.last()) else {
            return self.allowing(0);
        };
        let lowest = self.false_alarms.first().map_or(*lowest, |alarm| alarm.min(*lowest)) - ROOM;
        let above = |scores: &[f32], threshold: f32| -> f64 {
            scores.iter().map(|score| 1.0 / (1.0 + f64::from((threshold - score) / BLUR).exp())).sum()
        };
        let f1 = |threshold: &f32| {
            let found = above(&self.right, *threshold);
            found / (self.objects as f64 + found + above(&self.false_alarms, *threshold))
        };
        let trials = (0..=200).map(|step| lowest + (highest - lowest) * step as f32 / 200.0);
        let best = trials.max_set_by(|a, b| f1(a).total_cmp(&f1(b)));
        best[best.len() / 2]
    }

    /// A threshold that so many false alarms pass at most. If nearly all objects score higher still, it lies
    /// halfway to them.
    pub fn allowing(&self, false_alarms: usize) -> f32 {
        let weak = self.right.get(self.right.len() * 49 / 50).copied();
        match (self.false_alarms.get(false_alarms).or(self.false_alarms.last()), weak) {
            (Some(alarm), weak) => weak.map_or(*alarm, |weak| alarm.midpoint(weak)).max(alarm + 1e-3),
            (None, weak) => weak.map_or(0.0, |weak| weak - ROOM),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_threshold_lies_in_the_gap_and_gives_up_an_object_to_keep_out_many_alarms() {
        let false_alarms = vec![0.0, -0.1, -0.1, -0.2, -0.3];
        let outcomes = Outcomes { objects: 5, right: vec![6.0, 5.0, 5.0, 4.0, -1.0], false_alarms };
        assert!((1.5..3.0).contains(&outcomes.best_balance()));
        assert!((-0.2..-0.1).contains(&outcomes.allowing(3)));
        assert_eq!(Outcomes { right: vec![6.0, 4.0], ..outcomes }.allowing(0), 2.0);
    }
}

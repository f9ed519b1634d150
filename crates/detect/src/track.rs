//! Follows objects from frame to frame, as SORT does (Bewley and others, 2016): a Kalman filter expects each to keep its
//! velocity, and a box goes to the object that makes it most likely. Lengths are measured in the object's size.

use itertools::{Itertools, iproduct};
use ocellus_core::{Detection, Rect};

/// The standard deviations of a box's centre, of a new object's velocity, and of the velocity's change in a second.
const NOISE: f32 = 0.1;
const SPEED: f32 = 8.0;
const ACCELERATION: f32 = 1.0;
/// That of the logarithm of a box's size.
const SIZE_NOISE: f32 = 0.25;
/// A box that is further than this from what is expected, in squared deviations, is another object.
const GATE: f32 = 20.0;
/// An object is given up once it has been unseen for so many seconds and so many frames.
const PATIENCE: f32 = 2.0;
const LEAST_MISSES: usize = 2;

/// Gives each object of one video an id, from 1 on.
#[derive(Default)]
pub struct Tracker {
    tracks: Vec<Track>,
    seconds: f64,
    next_id: usize,
}

struct Track {
    id: usize,
    label: String,
    size: f32,
    /// In pixels, and pixels a second.
    centre: [f32; 2],
    velocity: [f32; 2],
    /// The variance of the centre, its covariance with the velocity, and the velocity's variance. Both axes have the same.
    doubt: [f32; 3],
    unseen: f32,
    misses: usize,
}

impl Tracker {
    /// An id for each object in the next frame. One that is higher than all before is new.
    pub fn follow(&mut self, seconds: f64, found: &[Detection]) -> Vec<usize> {
        let step = (seconds - std::mem::replace(&mut self.seconds, seconds)).max(0.0) as f32;
        self.tracks.retain(|track| track.unseen <= PATIENCE || track.misses < LEAST_MISSES);
        self.tracks.iter_mut().for_each(|track| track.advance(step));
        let pairs = iproduct!(0..self.tracks.len(), 0..found.len());
        let pairs = pairs.filter_map(|(track, at)| Some((self.tracks[track].cost(&found[at])?, track, at)));
        let mut ids = vec![None; found.len()];
        for (_, track, at) in pairs.sorted_by(|a, b| a.0.total_cmp(&b.0)) {
            if ids[at].is_none() && self.tracks[track].misses > 0 {
                self.tracks[track].correct(found[at].rect);
                ids[at] = Some(self.tracks[track].id);
            }
        }
        ids.into_iter().zip(found).map(|(id, found)| id.unwrap_or_else(|| self.start(found))).collect()
    }

    fn start(&mut self, Detection { label, rect, .. }: &Detection) -> usize {
        self.next_id += 1;
        self.tracks.push(Track {
            id: self.next_id,
            label: label.clone(),
            size: rect.size().max(1.0),
            centre: rect.center().into(),
            velocity: [0.0; 2],
            doubt: [NOISE.powi(2), 0.0, SPEED.powi(2)],
            unseen: 0.0,
            misses: 0,
        });
        self.next_id
    }
}

impl Track {
    fn advance(&mut self, step: f32) {
        let ([place, both, speed], added) = (self.doubt, ACCELERATION.powi(2) * step);
        self.centre = [0, 1].map(|axis| self.centre[axis] + step * self.velocity[axis]);
        self.doubt = [
            place + step * (2.0 * both + step * (speed + added / 3.0)),
            both + step * (speed + added / 2.0),
            speed + added,
        ];
        (self.unseen, self.misses) = (self.unseen + step, self.misses + 1);
    }

    fn offset(&self, rect: Rect) -> [f32; 2] {
        let (x, y) = rect.center();
        [x - self.centre[0], y - self.centre[1]]
    }

    /// Twice the negative log-likelihood, up to a constant, if the box can be of this object.
    fn cost(&self, found: &Detection) -> Option<f32> {
        let ([x, y], variance) = (self.offset(found.rect), self.doubt[0] + NOISE.powi(2));
        let growth = (found.rect.size().max(1.0) / self.size).ln() / SIZE_NOISE;
        let surprise = (x * x + y * y) / self.size.powi(2) / variance + growth * growth;
        (found.label == self.label && surprise < GATE).then(|| surprise + 2.0 * variance.ln())
    }

    fn correct(&mut self, rect: Rect) {
        let ([place, both, speed], offset) = (self.doubt, self.offset(rect));
        let [to_place, to_speed] = [place, both].map(|it| it / (place + NOISE.powi(2)));
        self.centre = [0, 1].map(|axis| self.centre[axis] + to_place * offset[axis]);
        self.velocity = [0, 1].map(|axis| self.velocity[axis] + to_speed * offset[axis]);
        self.doubt = [place * (1.0 - to_place), both * (1.0 - to_place), speed - to_speed * both];
        (self.size, self.unseen, self.misses) = (0.7 * self.size + 0.3 * rect.size().max(1.0), 0.0, 0);
    }
}

#[cfg(test)]
mod tests {
    use ocellus_core::generator;
    use rand::RngExt;

    use super::*;

    fn object(label: &str, x: f32, y: f32) -> Detection {
        Detection { label: label.into(), rect: Rect::around((x, y), 30.0, 30.0), score: 0.9 }
    }

    #[test]
    fn objects_that_cross_and_hide_keep_their_ids() {
        for (seed, rate) in iproduct!(0..20, [5.0, 30.0]) {
            let (mut tracker, mut random, mut seen) =
                (Tracker::default(), generator(seed, "track", 0), Vec::new());
            for frame in 0..(6.0 * rate) as usize {
                let time = frame as f32 / rate;
                let places =
                    [(60.0 * time, 100.0), (360.0 - 60.0 * time, 110.0), (300.0, 50.0 * time - 30.0)];
                // The second passes behind the first, and the third behind a post.
                let is_hidden = [false, (places[0].0 - places[1].0).abs() < 20.0, (4.0..4.6).contains(&time)];
                let shown = (0..3).filter(|&at| !is_hidden[at]).collect_vec();
                let mut noisy = |at: f32| at + random.random_range(-2.0..2.0);
                let found = shown
                    .iter()
                    .map(|&at| object("cat", noisy(places[at].0), noisy(places[at].1)))
                    .collect_vec();
                seen.extend(shown.into_iter().zip(tracker.follow(time.into(), &found)));
            }
            assert_eq!(seen.into_iter().unique().collect_vec(), [(0, 1), (1, 2), (2, 3)], "{seed} {rate}");
        }
    }

    #[test]
    fn another_label_a_distant_box_and_a_long_absence_make_new_objects() {
        let (mut tracker, cat) = (Tracker::default(), [object("cat", 0.0, 0.0)]);
        (0..10).for_each(|frame| assert_eq!(tracker.follow(f64::from(frame) / 10.0, &cat), [1]));
        assert_eq!(tracker.follow(1.0, &[object("dog", 0.0, 0.0), object("cat", 200.0, 0.0)]), [2, 3]);
        (11..40).for_each(|frame| _ = tracker.follow(f64::from(frame) / 10.0, &[]));
        assert_eq!(tracker.follow(4.0, &cat), [4]);
    }
}

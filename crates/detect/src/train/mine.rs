//! Hard negatives: the places where a scanner sees an object and there is none.
//!
//! A scanner soon knows its few training pictures by heart, so each pass turns and mirrors them anew.

use itertools::Itertools;
use ocellus_core::{Generator, Rect, Result, Shape};
use ocellus_picture::Window;
use rand::RngExt;
use rayon::prelude::*;

use super::sampling::{ClassPhotos, SampledWindow, placed};
use crate::class_detector::ClassDetector;
use crate::scene::{Scene, rescaled};
use crate::suppress::thin;

/// A round looks at no photo more often.
const MOST_PASSES: usize = 4;
/// A round may end after this many photos, or a multiple of it.
const BATCH: usize = 32;
/// Of false alarms that overlap by more than this, the best stands for all.
const ALIKE: f32 = 0.5;
/// About so many windows see one false alarm.
const WINDOWS_PER_ALARM: usize = 6;
const MOST_TILT: f32 = 12.0;

pub struct Miner<'a> {
    pub pool: &'a ClassPhotos<'a>,
    pub mirror: bool,
    /// The most windows that a round scans.
    pub windows: usize,
    /// How many views of photos earlier rounds have scanned.
    pub views: usize,
}

impl Miner<'_> {
    /// Up to `wanted` negatives, the hardest first; fewer if the photos have no more.
    pub fn mine(&mut self, detector: &ClassDetector, wanted: usize) -> Result<Vec<SampledWindow>> {
        let scenery = self.pool.scenery();
        let (end, share) =
            (self.views + MOST_PASSES * scenery.len(), 4 * wanted.div_ceil(scenery.len().clamp(1, 100)));
        let (mut found, mut windows) = (Vec::<(f32, SampledWindow)>::new(), 0);
        while self.views < end
            && windows < self.windows
            && found.iter().filter(|it| it.0 > 0.0).count() < 2 * wanted
        {
            let views = self.views..end.min(self.views + BATCH);
            self.views = views.end;
            let scan = |view| self.scan(detector, &scenery, view, share);
            for (scanned, alarms) in
                views.into_par_iter().with_max_len(1).map(scan).collect::<Result<Vec<_>>>()?
            {
                windows += scanned;
                found.extend(alarms);
            }
        }
        let fooled = found.iter().filter(|(score, _)| *score > 0.0).count();
        tracing::debug!("{fooled} false alarms and {} doubts in {windows} windows", found.len() - fooled);
        found.sort_by(|a, b| b.0.total_cmp(&a.0));
        Ok(found.into_iter().take(wanted).map(|(_, sample)| sample).collect())
    }

    /// How many windows one view has, and up to `most` of its false alarms with their scores.
    fn scan(
        &self,
        detector: &ClassDetector,
        scenery: &[usize],
        view: usize,
        most: usize,
    ) -> Result<(usize, Vec<(f32, SampledWindow)>)> {
        let (photo, turn) = (scenery[view % scenery.len()], view >= scenery.len());
        let (original, mut random) = (&self.pool.photos[photo].scene, self.pool.random("view", view));
        let whole = Window { rect: original.bounds(), ..Window::default() };
        let pose = if turn {
            self.turned(whole, self.pool.photos[photo].boxes.is_empty(), &mut random)
        } else {
            whole
        };
        let side = |length: f32| ((length * original.detail()).round() as usize).max(1);
        let size = [side(pose.rect.width), side(pose.rect.height)];
        let scene = Scene::new(original.cut(pose, size), original.shape.channels > 1, 1.0);
        let canvas =
            Shape { width: pose.rect.width as usize, height: pose.rect.height as usize, ..scene.shape };

        // Enlarging a coarsened photo would give only blur.
        let unenlarged = if original.detail() < 1.0 { detector.scanner.frame.object_size() } else { 0.0 };
        // A background no larger than an object still has a window or two.
        let least = (detector.min_size * original.detail())
            .max(unenlarged)
            .min(0.8 * pose.rect.size() * original.detail());
        let sizes = least * (random.random::<f32>() / detector.pyramid.scales_per_octave as f32).exp2()
            ..f32::INFINITY;
        let origin = (pose.rect.width / 2.0, pose.rect.height / 2.0);
        let sample =
            |rect| SampledWindow { photo, pose: placed(pose, origin, rescaled(rect, scene.shape, canvas)) };
        let mut alarms = detector.pyramid.sweep(&detector.scanner, &scene, sizes.clone())?;
        alarms.retain(|alarm| self.pool.is_negative(sample(alarm.rect), detector.scanner.frame));
        // Thinning takes longer than scanning where a young scanner is fooled everywhere.
        let best = alarms
            .into_iter()
            .k_largest_relaxed_by(WINDOWS_PER_ALARM * most, |a, b| a.score.total_cmp(&b.score));
        let alarms = thin(best.collect(), ALIKE).into_iter().take(most);
        let alarms = alarms.map(|alarm| (alarm.score, sample(alarm.rect))).collect();
        Ok((detector.pyramid.windows(&detector.scanner, scene.shape, sizes), alarms))
    }

    /// A photo with objects stays about upright, so that what surrounds them is learned as it will be met.
    fn turned(&self, whole: Window, is_background: bool, random: &mut Generator) -> Window {
        let quarters = if is_background { random.random_range(0..4) } else { 0 };
        let Rect { width, height, .. } = whole.rect;
        let sideways = Rect::around(whole.rect.center(), height, width);
        Window {
            rect: if quarters % 2 == 0 { whole.rect } else { sideways },
            degrees: 90.0 * quarters as f32 + random.random_range(-MOST_TILT..MOST_TILT),
            mirrored: (self.mirror || is_background) && random.random(),
        }
    }
}

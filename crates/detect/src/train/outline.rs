//! What the data say of a label before anything is learned: its shape, its size and its symmetry.

use itertools::Itertools;
use ocellus_core::{ClassId, Rect};
use ocellus_data::Window;

use super::material::{Loaded, Material};
use super::spots::Ground;
use super::{Learner, Plan};
use crate::detector::MOST_ENLARGEMENT;
use crate::frame::Frame;

const BOX_CONTEXT: f32 = 1.25;
const CROP_CONTEXT: f32 = 0.95;
/// A window is never more elongated, so that its short side keeps a few cells.
const MOST_ASPECT: f32 = 12.0;
/// Symmetry is judged on so many objects of each label, at this size.
const COMPARED: usize = 100;
const THUMBNAIL: [usize; 2] = [12, 12];

#[derive(Clone, Copy)]
pub struct Outline {
    pub scanner: Frame,
    pub verifier: Option<Frame>,
    pub min_size: f32,
}

impl Outline {
    /// The label has at least one object.
    pub fn new(material: &Material, class: ClassId, plan: &Plan) -> Self {
        let objects = material.objects(class);
        let quantile = |measure: fn(&Rect) -> f32, share: f32| {
            objects.iter().map(measure).sorted_by(f32::total_cmp).collect_vec()
                [(share * objects.len() as f32) as usize]
        };
        let aspect = quantile(|rect| rect.width / rect.height, 0.5).clamp(1.0 / MOST_ASPECT, MOST_ASPECT);
        let context =
            plan.settings.context.unwrap_or(if material.has_crops() { CROP_CONTEXT } else { BOX_CONTEXT });
        let frame = |learner: &Learner| Frame::new(learner.window, learner.step, context, aspect);
        let (scanner, small) = (frame(&plan.scanner), 0.8 * quantile(|rect| rect.size(), 0.02));
        // Crops are often resized, and then say nothing of how large the objects are.
        let usual = if material.has_crops() { small.min(0.9 * scanner.object_size()) } else { small };
        let min_size = plan
            .settings
            .min_size
            .unwrap_or(usual.round())
            .max((scanner.object_size() / MOST_ENLARGEMENT).ceil());
        Self { scanner, verifier: plan.verifier.as_ref().map(frame), min_size }
    }

    /// The size of object that fills the larger window.
    pub fn finest_size(&self) -> f32 {
        self.scanner.object_size().max(self.verifier.map_or(0.0, Frame::object_size))
    }
}

/// For each label, whether mirror images of its objects are recognised about as well as the objects are, by
/// their nearest neighbours among all labels. An arrow to the left, beside one to the right, is not.
pub fn may_mirror(photos: &[&Loaded], labels: usize) -> Vec<bool> {
    let of_label = |class: usize| {
        let objects = Ground { photos: photos.to_vec(), class: ClassId::new(class), seed: 0 }.objects();
        let both = |(photo, rect): (usize, Rect)| {
            (
                class,
                [false, true].map(|mirrored| edges(photos[photo], Window { rect, degrees: 0.0, mirrored })),
            )
        };
        objects.into_iter().take(COMPARED).map(both).collect_vec()
    };
    let all = (0..labels).flat_map(of_label).collect_vec();
    let is_recognised = |index: usize, side: usize| {
        let likeness = |other: &usize| ocellus_math::dot(&all[index].1[side], &all[*other].1[0]);
        let nearest =
            (0..all.len()).filter(|other| *other != index).max_by(|a, b| likeness(a).total_cmp(&likeness(b)));
        nearest.is_none_or(|nearest| all[nearest].0 == all[index].0)
    };
    let recognised =
        |class, side| (0..all.len()).filter(|&it| all[it].0 == class && is_recognised(it, side)).count();
    (0..labels).map(|class| 4 * recognised(class, 1) >= 3 * recognised(class, 0)).collect()
}

/// A thumbnail's strength of edges across and down, centred and of unit length: the same for a light object
/// on dark as for the reverse.
fn edges(photo: &Loaded, pose: Window) -> Vec<f32> {
    let thumbnail = photo.scene.cut(pose, THUMBNAIL);
    let (values, pixel) = (thumbnail.floats(), thumbnail.shape.channels);
    let along = |step: usize| values.iter().zip(&values[step..]).map(|(a, b)| (a - b).abs());
    let edges = along(pixel).chain(along(pixel * THUMBNAIL[0])).collect_vec();
    let mean = edges.iter().sum::<f32>() / edges.len() as f32;
    let length = edges.iter().map(|edge| (edge - mean).powi(2)).sum::<f32>().sqrt().max(1e-6);
    edges.into_iter().map(|edge| (edge - mean) / length).collect()
}

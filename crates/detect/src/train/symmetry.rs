//! Whether mirrored objects still look like objects, judged by nearest neighbours.

use itertools::Itertools;
use ocellus_core::{ClassId, Rect};
use ocellus_picture::Window;

use super::sampling::ClassPhotos;
use super::training_set::Loaded;

/// Symmetry is judged on so many objects of each label, at this size.
const COMPARED: usize = 100;
const THUMBNAIL: [usize; 2] = [12, 12];

/// For each label, whether mirror images of its objects are recognised about as well as the objects are, by
/// their nearest neighbours among all labels. An arrow to the left, beside one to the right, is not.
pub fn may_mirror(photos: &[&Loaded], labels: usize) -> Vec<bool> {
    let of_label = |class: usize| {
        let objects = ClassPhotos { photos: photos.to_vec(), class: ClassId::new(class), seed: 0 }.objects();
        let both = |(photo, rect): (usize, Rect)| {
            let poses = [false, true].map(|mirrored| Window { rect, degrees: 0.0, mirrored });
            (class, poses.map(|pose| edges(photos[photo], pose)))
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

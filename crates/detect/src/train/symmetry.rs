//! Whether mirrored objects still look like objects, judged by nearest neighbours.

use itertools::Itertools;
use ocellus_core::{Annotation, ClassId, Picture, Rect, Result};
use ocellus_picture::Window;
use rayon::prelude::*;

use super::sampling::ClassPhotos;
use super::training_set::{Loaded, TrainingSet};
use crate::scene::Scene;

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
            (class, poses.map(|pose| photos[photo].scene.cut(pose, THUMBNAIL)))
        };
        objects.into_iter().take(COMPARED).map(both).collect_vec()
    };
    let all = (0..labels).flat_map(of_label).collect_vec();
    recognised(&all, labels).into_iter().map(|[plain, mirrored]| 4 * mirrored >= 3 * plain).collect()
}

/// Whether no label's mirror images are clearly recognised less than its objects are. Objects that are seen from any
/// side are hardly recognised either way, so only a large loss counts.
pub fn may_mirror_all(set: &TrainingSet) -> Result<bool> {
    const LEAST_RECOGNISED: usize = 6;
    const OF_EACH_LABEL: usize = 30;
    if set.labels.len() == 1 {
        return Ok(true);
    }
    let objects = set.photos.iter().enumerate().filter(|(_, photo)| !photo.held_out);
    let objects =
        objects.flat_map(|(at, photo)| photo.boxes.iter().filter(|it| !it.ignored).map(move |it| (at, it)));
    let mut counts = vec![0; set.labels.len()];
    let objects = objects.sorted_by_key(|(at, _)| set.photos[*at].digest).filter(|(_, it)| {
        counts[it.class.index()] += 1;
        counts[it.class.index()] <= OF_EACH_LABEL
    });
    let objects = objects.collect_vec();
    let cut = |objects: &[(usize, &Annotation)]| {
        let scene = Scene::new((set.decode)(objects[0].0)?, false, 1.0);
        let both = |&Annotation { rect, class, .. }| {
            (
                class.index(),
                [false, true].map(|mirrored| scene.cut(Window { rect, degrees: 0.0, mirrored }, THUMBNAIL)),
            )
        };
        Ok(objects.iter().map(|(_, it)| both(it)).collect_vec())
    };
    let all = objects.par_chunk_by(|a, b| a.0 == b.0).map(cut).collect::<Result<Vec<_>>>()?.concat();
    let is_lost = |([plain, mirrored], count): ([usize; 2], usize)| {
        plain >= LEAST_RECOGNISED.max(count.min(OF_EACH_LABEL) * 3 / 5) && 2 * mirrored < plain
    };
    Ok(!recognised(&all, set.labels.len()).into_iter().zip(counts).any(is_lost))
}

/// For each label, how many of its objects and of their mirror images have a nearest neighbour of the same label.
fn recognised(thumbnails: &[(usize, [Picture; 2])], labels: usize) -> Vec<[usize; 2]> {
    let all = thumbnails.iter().map(|(class, both)| (*class, both.each_ref().map(edges))).collect_vec();
    let is_recognised = |index: usize, side: usize| {
        let likeness = |other: &usize| ocellus_math::dot(&all[index].1[side], &all[*other].1[0]);
        let nearest =
            (0..all.len()).filter(|other| *other != index).max_by(|a, b| likeness(a).total_cmp(&likeness(b)));
        nearest.is_none_or(|nearest| all[nearest].0 == all[index].0)
    };
    let recognised =
        |class, side| (0..all.len()).filter(|&it| all[it].0 == class && is_recognised(it, side)).count();
    (0..labels).into_par_iter().map(|class| [0, 1].map(|side| recognised(class, side))).collect()
}

/// A thumbnail's strength of edges across and down, centred and of unit length: the same for a light object
/// on dark as for the reverse.
fn edges(thumbnail: &Picture) -> Vec<f32> {
    let (values, pixel) = (thumbnail.floats(), thumbnail.shape.channels);
    let along = |step: usize| values.iter().zip(&values[step..]).map(|(a, b)| (a - b).abs());
    let edges = along(pixel).chain(along(pixel * THUMBNAIL[0])).collect_vec();
    let mean = edges.iter().sum::<f32>() / edges.len() as f32;
    let length = edges.iter().map(|edge| (edge - mean).powi(2)).sum::<f32>().sqrt().max(1e-6);
    edges.into_iter().map(|edge| (edge - mean) / length).collect()
}

#[cfg(test)]
mod tests {
    use ocellus_core::{Digest, Shape};

    use super::*;
    use crate::train::Photo;

    #[test]
    fn arrows_to_the_left_and_right_are_not_mirrored_but_those_up_and_down_are() {
        let may_mirror = |is_sideways: bool| {
            let shape = Shape::gray(24, 24);
            let decode = |at: usize| {
                let pixel = |index: usize| {
                    let (along, across) =
                        if is_sideways { (index % 24, index / 24) } else { (index / 24, index % 24) };
                    let along = if at.is_multiple_of(2) { along } else { 23 - along };
                    if (2 * across).abs_diff(23) < along { 150 + 5 * at as u8 } else { 20 }
                };
                Ok(Picture::from_bytes(shape, (0..shape.values()).map(pixel).collect()))
            };
            let photo = |at: usize| {
                let boxes =
                    vec![Annotation { rect: shape.bounds(), class: ClassId::new(at % 2), ignored: false }];
                Photo {
                    digest: Digest::of_value(&at),
                    shape,
                    boxes,
                    held_out: false,
                    is_crop: false,
                    group: 0,
                }
            };
            may_mirror_all(&TrainingSet {
                labels: vec![String::new(); 2],
                photos: Vec::from_fn(16, photo),
                decode: &decode,
            })
            .unwrap()
        };
        assert_eq!([true, false].map(may_mirror), [false, true]);
    }
}
